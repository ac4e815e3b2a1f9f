fn main() -> std::process::ExitCode {
    framewalk::main()
}
