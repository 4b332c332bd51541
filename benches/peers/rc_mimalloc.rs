//! The `Rc` peer on mimalloc. A program has one allocator, so `peers` runs this as a second one.

mod game;
mod rc;
mod rc_game;
mod workloads;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    if let Some(workload) = std::env::args().nth(1) {
        workloads::report(rc::measure(&workload));
    }
}
