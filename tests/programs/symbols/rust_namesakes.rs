// Closures and async functions, which are inlined. Each allocates a size of its own.
use std::future::Future;
use std::ptr::{null, read_volatile};
use std::task::{Context, RawWaker, RawWakerVTable, Waker};

extern "C" {
    fn malloc(bytes: usize) -> *mut u8;
}

macro_rules! allocate {
    ($bytes:expr) => {
        unsafe { read_volatile(&malloc($bytes)) }
    };
}

async fn price() {
    allocate!(100_001);
}

async fn ship() {
    allocate!(100_002);
}

static IDLE: RawWakerVTable = RawWakerVTable::new(|_| unreachable!(), |_| (), |_| (), |_| ());

fn main() {
    let waker = unsafe { Waker::from_raw(RawWaker::new(null(), &IDLE)) };
    let mut context = Context::from_waker(&waker);
    let _ = Box::pin(price()).as_mut().poll(&mut context);
    let _ = Box::pin(ship()).as_mut().poll(&mut context);
    let first = || allocate!(100_003);
    let second = || allocate!(100_004);
    first();
    second();
}
