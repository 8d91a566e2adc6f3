// What the canvas and the SVG agree on.

export const ROW_PX = 20;

/** A function's key picks one of this many shades, which keeps neighbours apart. */
export const SHADES = 5;
