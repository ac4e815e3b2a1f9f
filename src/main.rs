/// It asks for huge pages and reuses freed ones, where the system's allocator has each large column faulted in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    framewalk::main()
}
