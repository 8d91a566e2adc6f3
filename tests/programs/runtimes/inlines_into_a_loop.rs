// Its time goes to a generic method that is inlined into a trait's.

// The standard library has its own only from Rust 1.66.
#[inline(always)]
fn black_box<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

struct Mixer<T>(T);

impl<T: Into<u64> + Copy> Mixer<T> {
    #[inline(always)]
    fn stir(&self, rounds: u64) -> u64 {
        let mut state: u64 = self.0.into();
        for round in 0..rounds {
            state = state / black_box(3) + round;
        }
        state
    }
}

trait Work {
    fn work(&self) -> u64;
}

impl Work for Mixer<u32> {
    #[inline(never)]
    fn work(&self) -> u64 {
        self.stir(black_box(60_000_000))
    }
}

fn main() {
    println!("{}", Mixer(black_box(7u32)).work());
}
