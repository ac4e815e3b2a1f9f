//! The Python process that runs `driver.py`, and what to say when it cannot do what it is asked.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::diagnostic::{Diagnostic, Result, printable};

const INSTALL_PYSPARK: &str = "install it with `pip install pyspark`, or set PYSPARK_PYTHON to a Python that has it";
const INSTALL_JAVA: &str = "install Java 17 or 21, as with `apt install openjdk-17-jre-headless`, \
    `brew install openjdk@17` or `winget install Microsoft.OpenJDK.17`, or set JAVA_HOME to where it is";
const ONLY_HERE: &str = "only --engine spark and --verify need it";
const LOG: &str = "log";
/// How much of the log an error quotes.
const LOG_LINES: usize = 8;

pub(crate) struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
    scratch: tempfile::TempDir,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply<T> {
    Ok(T),
    Error { condition: String, message: String },
}

impl Process {
    pub(crate) fn start() -> Result<Self> {
        let prepare = || -> io::Result<_> {
            let scratch = tempfile::Builder::new().prefix("framewalk-").tempdir()?;
            // Run from a folder of its own, the driver cannot import a stray file beside the user's program.
            let script = scratch.path().join("driver.py");
            fs::write(&script, include_str!("driver.py"))?;
            Ok((File::create(scratch.path().join(LOG))?, script, scratch))
        };
        let (log, script, scratch) = prepare().map_err(|error| {
            Diagnostic::new(format!("cannot make a temporary folder for Spark: {error}"))
                .help("set TMPDIR to a folder that is writable and has room")
        })?;
        let python = python();
        let mut command = Command::new(&python);
        command.arg(script).arg(scratch.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut child = command.spawn().map_err(|error| {
            Diagnostic::new(format!("PySpark needs Python, and `{}` cannot be started: {error}", python.display()))
                .help("install Python and run `pip install pyspark`, or set PYSPARK_PYTHON to a Python that has it")
                .note(ONLY_HERE)
        })?;
        let replies = BufReader::new(child.stdout.take().expect("its output is piped"));
        Ok(Self { child, replies, scratch })
    }

    /// A place for a file that lasts as long as the process.
    pub(crate) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, request: &serde_json::Value) -> Result<T> {
        let mut line = String::new();
        let requests = self.child.stdin.as_mut().expect("its input is piped");
        let sent = requests.write_all(format!("{request}\n").as_bytes());
        let reply = sent.and_then(|()| self.replies.read_line(&mut line)).ok();
        match reply.and_then(|_| serde_json::from_str(&line).ok()) {
            Some(Reply::Ok(answer)) => Ok(answer),
            Some(Reply::Error { condition, message }) => Err(self.refusal(&condition, &printable(&message))),
            None => Err(self
                .with_log("PySpark stopped without an answer")
                .help("check that PYSPARK_PYTHON names a Python in which a SparkSession starts")),
        }
    }

    fn refusal(&self, condition: &str, message: &str) -> Diagnostic {
        let missing =
            |what: &str, help: &str| Diagnostic::new(format!("{what} ({message})")).help(help).note(ONLY_HERE);
        let of_spark = Diagnostic::new(format!("Spark says: {message}"));
        match condition {
            "NO_PYSPARK" => missing("PySpark is not installed", INSTALL_PYSPARK),
            "NO_JAVA" => missing("Spark needs Java, which is not installed", INSTALL_JAVA),
            "NO_CONNECT" => {
                missing("the Spark Connect client is not installed", "run `pip install 'pyspark[connect]'`")
            }
            "NO_PYARROW" => missing("sending a long table to a cluster needs PyArrow", "run `pip install pyarrow`"),
            "NO_SERVER" => Diagnostic::new(format!("no Spark Connect server answers at {message}"))
                .help("check the address in --remote, and that the server is running")
                .note("with a token PySpark uses TLS, unless the host is `localhost`"),
            _ if message.contains("UNAUTHENTICATED") => {
                of_spark.help("give the server's token in SPARK_CONNECT_AUTHENTICATE_TOKEN")
            }
            "JAVA_GATEWAY_EXITED" => self
                .with_log("Spark's Java process did not start")
                .help("check the URL in --master, and that `java -version` says 17 or 21"),
            "" => of_spark,
            "PATH_ALREADY_EXISTS" => {
                Diagnostic::new(format!("Spark says: {}", message.split(" Set mode").next().unwrap_or(message)))
                    .help("remove it, or choose another --output: framewalk never has Spark delete a folder")
            }
            _ => of_spark.note(format!("Spark reports this as {condition}")),
        }
    }

    fn with_log(&self, message: &str) -> Diagnostic {
        let (error, log) = (Diagnostic::new(message), fs::read(self.scratch_file(LOG)).unwrap_or_default());
        let log = String::from_utf8_lossy(&log);
        let last = log.lines().filter(|line| !line.trim_start().starts_with("at ")).tail(LOG_LINES).join("\n");
        if last.is_empty() { error } else { error.note(format!("its last words were:\n{last}")) }
    }
}

/// Waiting closes the driver's input, at which it stops Spark and ends.
impl Drop for Process {
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}

fn python() -> OsString {
    let chosen = std::env::var_os("PYSPARK_PYTHON").filter(|python| !python.is_empty());
    chosen.unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
}
