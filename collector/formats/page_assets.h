/* The viewer's source, which web/build.mk embeds. Each is safe inside a script or style element,
 * and inside an XML CDATA section. */
#ifndef PROF_FORMATS_PAGE_ASSETS_H
#define PROF_FORMATS_PAGE_ASSETS_H

extern const unsigned char page_asset_page_js[];
extern const unsigned char page_asset_page_css[];
extern const unsigned char page_asset_svg_js[];
extern const unsigned char page_asset_svg_css[];
extern const unsigned char page_asset_serve_js[];
extern const unsigned char page_asset_serve_css[];

#endif
