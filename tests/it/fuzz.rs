//! Seeded mutations of the recorded programs, the sample files and the lessons. Each must be answered or refused,
//! without a panic, an abort or a hang. `FUZZ_SECONDS` and `FUZZ_SEED` ask for a long run.

mod mutate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use framewalk::internal::{Session, function_names};

use crate::recorded::CASES;
use crate::support::{BINARY, framewalk};

const HANG: Duration = Duration::from_secs(300);

#[derive(Clone)]
struct Input {
    /// Its path in the folder that it is tried in.
    name: String,
    bytes: Vec<u8>,
}

/// What the product said to an input, or else what went wrong.
type Outcome = Result<String, String>;

fn fuzz(target: &str, mut corpus: Vec<Input>, quick_runs: usize, attempt: impl Fn(&Input) -> Outcome) {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a whole number"));
    let deadline = setting("FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let (mut rng, names) = (Rng::with_seed(setting("FUZZ_SEED").unwrap_or(0)), function_names());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(target);
    std::fs::create_dir_all(&folder).unwrap();
    corpus.sort_by(|a, b| (&a.name, &a.bytes).cmp(&(&b.name, &b.bytes)));
    let (mut seen, mut finds, mut runs) = (HashSet::new(), Vec::new(), 0);
    while deadline.map_or(runs < quick_runs, |deadline| Instant::now() < deadline) {
        let mut input = rng.choice(&corpus).unwrap().clone();
        for _ in 0..rng.usize(1..=2) {
            let donor = String::from_utf8_lossy(&rng.choice(&corpus).unwrap().bytes);
            input.bytes = match str::from_utf8(&input.bytes) {
                Ok(text) if rng.u8(..16) > 0 => mutate::text(text, &donor, &names, &mut rng).into(),
                _ => mutate::bytes(&input.bytes, &mut rng),
            };
        }
        let keep = |label: &str| {
            let path = folder.join(format!("{label}-{}", input.name.replace('/', "-")));
            std::fs::write(&path, &input.bytes).map(|()| path).unwrap()
        };
        // If the process itself dies, this is the input that it died of.
        keep("last");
        runs += 1;
        match attempt(&input) {
            Err(fault) => finds.push(format!("{}: {fault}", keep(&runs.to_string()).display())),
            // An answer or an error of a new shape has likely reached new code, so its input is worth building on.
            Ok(said) if seen.insert(shape(&said)) => corpus.push(input),
            Ok(_) => {}
        }
    }
    println!("{target}: {runs} inputs, {} shapes of answer", seen.len());
    assert!(finds.is_empty(), "{}", finds.join("\n"));
}

/// The start of the first line, without what it quotes.
fn shape(said: &str) -> String {
    let line = said.lines().next().unwrap_or_default();
    line.split(['`', '\'']).step_by(2).flat_map(str::chars).filter(char::is_ascii_alphabetic).take(200).collect()
}

fn in_this_process(input: &Input) -> Outcome {
    let (Input { name, bytes }, (sender, receiver)) = (input.clone(), mpsc::channel());
    std::thread::spawn(move || sender.send(Session::default().run_as(&name, &String::from_utf8_lossy(&bytes))));
    match receiver.recv_timeout(HANG) {
        Ok(Ok(said) | Err(said)) => Ok(said),
        Err(mpsc::RecvTimeoutError::Timeout) => Err("a hang".to_owned()),
        Err(mpsc::RecvTimeoutError::Disconnected) => Err("a panic".to_owned()),
    }
}

/// Runs the binary in a new folder that holds these files.
fn in_a_folder(files: &[&Input], arguments: &[&str]) -> Outcome {
    let (folder, log) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    for file in files {
        let path = folder.path().join(&file.name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, &file.bytes)).unwrap();
    }
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(&folder).env("FRAMEWALK_HOME", folder.path()).stdin(Stdio::null());
    let (mut child, start) =
        (command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < HANG {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let (status, said) = (child.wait().unwrap(), std::fs::read_to_string(&log).unwrap());
    if matches!(status.code(), Some(0 | 1)) && !said.contains("panicked") {
        Ok(said)
    } else {
        Err(format!("{status}: {said}"))
    }
}

fn programs(language: &str) -> Vec<Input> {
    let own = CASES.iter().filter(|case| case.lang == language);
    own.map(|case| Input { name: format!("program.{language}"), bytes: case.program.clone().into() }).collect()
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files in a folder, each named with `prefix` before it.
fn files(folder: &Path, prefix: &str) -> Vec<Input> {
    let read = |path: PathBuf| {
        Some(Input { name: format!("{prefix}{}", path.file_name()?.to_str()?), bytes: std::fs::read(&path).ok()? })
    };
    std::fs::read_dir(folder).unwrap().filter_map(|file| read(file.unwrap().path())).collect()
}

#[test]
fn sql() {
    fuzz("sql", programs("sql"), 300, in_this_process);
}

#[test]
fn pyspark() {
    let scripts = files(&project("tests/python"), "").into_iter().filter(|file| file.name.ends_with(".py"));
    // Python's own corners are in few programs, and so they are drawn more often.
    let corpus = scripts.flat_map(|script| vec![script; 50]).chain(programs("py"));
    fuzz("pyspark", corpus.collect(), 200, in_this_process);
}

#[test]
fn tables() {
    let made = tempfile::tempdir().unwrap();
    let nested =
        "SELECT *, array(amount, NULL) AS a, struct(rep) AS s, amount / 7.0 AS d, timestamp(sale_date) AS t FROM sales";
    for (name, query) in [
        ("nested.parquet", nested),
        ("flat.parquet", "SELECT * FROM events"),
        ("box.txt", "SELECT * FROM orders"),
        ("pipes.md", "SELECT * FROM prices"),
    ] {
        framewalk(&["run", "-e", query, "--output", made.path().join(name).to_str().unwrap()]).success();
    }
    let lines = "{\"id\": 1, \"tags\": [\"a\", null], \"at\": {\"day\": \"2026-01-31\", \"x\": 1.5}}\n{\"id\": 2, \"tags\": []}\n";
    std::fs::write(made.path().join("lines.jsonl"), lines).unwrap();
    std::fs::write(made.path().join("list.json"), format!("[{}]", lines.replacen('\n', ",", 1))).unwrap();
    let workbooks = files(&project("tests/files"), "").into_iter().filter(|file| file.name.ends_with(".xlsx"));
    let corpus = [files(made.path(), ""), files(&project("datasets"), ""), workbooks.collect()].concat();
    fuzz("tables", corpus, 40, |input| {
        in_a_folder(
            &[input],
            &["run", "--format", "json", "--table", &format!("t={}", input.name), "-e", "SELECT * FROM t"],
        )
    });
}

#[test]
fn lessons() {
    let manifest = Input { name: "pack.toml".to_owned(), bytes: std::fs::read(project("lessons/pack.toml")).unwrap() };
    let shelves =
        std::fs::read_dir(project("lessons")).unwrap().map(Result::unwrap).filter(|shelf| shelf.path().is_dir());
    let documents = shelves.flat_map(|shelf| files(&shelf.path(), &format!("{}/", shelf.file_name().display())));
    fuzz("lessons", documents.chain([manifest.clone()]).collect(), 3, |input| {
        in_a_folder(&[&manifest, input], &["check", "."])
    });
}

/// A find: Polars panics on this footer.
#[test]
fn a_spoilt_parquet_footer_is_refused() {
    let table = format!("t={}", project("tests/files/spoilt_footer.parquet").display());
    let error = framewalk(&["run", "--table", &table, "-e", "SELECT * FROM t"]).refusal();
    assert!(error.contains("it is damaged") && !error.contains("panicked"), "{error}");
}
