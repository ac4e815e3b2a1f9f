//! Runs the real binary.

use std::io::Write;
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_framewalk");

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Standard output, after checking that the command succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// Standard error, after checking that the input was refused.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!(self.status, 1, "{}{}", self.stdout, self.stderr);
        self.stderr
    }

    /// Standard output if the command succeeded, and standard error if it was refused.
    #[track_caller]
    pub fn outcome(self) -> Result<String, String> {
        if self.status == 0 { Ok(self.stdout) } else { Err(self.refusal()) }
    }

    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect("each line is JSON")).collect()
    }
}

pub fn framewalk(arguments: &[&str]) -> Output {
    framewalk_with_input(arguments, "")
}

/// Each run has an empty home folder of its own.
pub fn framewalk_with_input(arguments: &[&str], input: &str) -> Output {
    let home = tempfile::tempdir().unwrap();
    let mut child = Command::new(BINARY)
        .args(arguments)
        .env("FRAMEWALK_HOME", home.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that is refused may never read its input.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Runs a command on `program`, saved as a file whose extension is `language`: `sql` or `py`.
pub fn on_program(arguments: &[&str], language: &str, program: &str) -> Output {
    let file = tempfile::Builder::new().suffix(&format!(".{language}")).tempfile().unwrap();
    std::fs::write(file.path(), program).unwrap();
    framewalk(&[arguments, &[file.path().to_str().unwrap()]].concat())
}
