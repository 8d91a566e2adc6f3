// Allocates through a module and the standard library.
mod shop {
    #[inline(never)]
    pub fn stock(count: usize) -> Vec<u64> {
        let mut items = Vec::with_capacity(count); // stock allocates
        items.push(1);
        items
    }
}

fn main() {
    let items = shop::stock(100_000 * std::env::args().len());
    println!("{:p}", items.as_ptr());
}
