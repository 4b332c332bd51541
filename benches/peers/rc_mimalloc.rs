//! The `Rc` peer on mimalloc. A program has one allocator, so `peers` runs this as a second one.

mod rc;
#[expect(dead_code, reason = "the rest is for `peers` itself")]
mod workloads;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    if let Some(workload) = std::env::args().nth(1) {
        workloads::serve::<rc::Pool>(&workload);
    }
}
