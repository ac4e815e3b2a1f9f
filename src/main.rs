#[global_allocator]
static ALLOCATOR: framewalk::Allocator = framewalk::Allocator;

fn main() -> std::process::ExitCode {
    framewalk::main()
}
