//! Drives the real binary through a pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use crate::support::BINARY;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    fn repl(home: &Path) -> Self {
        Self::shell(home, "exec framewalk repl")
    }

    /// Runs a line of `sh` in the folder `home`.
    pub fn shell(home: &Path, line: &str) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", line]);
        command.cwd(home);
        let own = Path::new(BINARY).parent().unwrap().display();
        command.env("PATH", format!("{own}:{}", std::env::var("PATH").unwrap()));
        command.env("FRAMEWALK_HOME", home);
        command.env("TERM", "xterm-256color");
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                sender.send(bytes[..count].to_vec()).ok();
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self { child, master: pair.master, keyboard, output, parser: vt100::Parser::default() }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.wait("bracketed paste", vt100::Screen::bracketed_paste);
        self.send(&format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r")))
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        while !holds(self.parser.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(error) => panic!("{error}, without {what}:\n{}", self.parser.screen().contents()),
            }
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.wait(text, |screen| screen.contents().contains(text))
    }

    /// Waits for an empty prompt, with `text` somewhere above it.
    #[track_caller]
    fn prompts_after(&mut self, text: &str) -> &mut Self {
        self.shows(text).wait("a prompt", |screen| screen.contents().trim_end().ends_with("\nsales>"))
    }

    fn quit(&mut self) {
        assert!(self.send(CTRL_D).ends().success());
    }

    /// However the program ends, it must leave the terminal as it found it.
    pub fn ends(&mut self) -> ExitStatus {
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(error) => break assert_eq!(error, RecvTimeoutError::Disconnected, "{}", self.text()),
            }
        }
        assert!(is_given_back(self.parser.screen()), "{}", self.text());
        self.child.wait().unwrap()
    }

    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }
}

fn is_given_back(screen: &vt100::Screen) -> bool {
    let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor() || mouse)
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
        }
    }
}

#[test]
fn from_the_repl_to_the_stepper_and_back() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::repl(home.path());
    let query = "SELECT rep,\n\n\tsum(amount) OVER (PARTITION BY region ORDER BY sale_date) AS total\nFROM sales;";
    terminal.prompts_after(":help").paste(query).shows("FROM sales;").send("\r").prompts_after(" 490|");

    terminal.send(":step\r").shows("[1 Input]").wait("the full screen", vt100::Screen::alternate_screen);
    terminal.send("\x1b[C\x1b[C\x1b[C").shows("100 + 150 = 250");
    // Only a wide screen has room for the list of columns.
    terminal.resize(160, 40).shows("rep string, region string").shows("100 + 150 = 250");
    terminal
        .paste("SELECT max(ts) OVER ()\n\nFROM events")
        .shows("Pasted 3 lines")
        .send(CTRL_C)
        .shows("events · 5 rows");
    terminal.send("q").wait("the plain screen", |screen| !screen.alternate_screen()).prompts_after(":step");

    terminal.send("rank() OVER (ORDER BY amount)\r").prompts_after("|RANK() OVER ...|");
    terminal.send("SELECT 'dropped").shows("dropped").send(CTRL_C).prompts_after("dropped");
    let endless =
        "SELECT upper('started');\nSELECT count(*) FROM range(3000000) WHERE sha2(repeat(string(id), 5000), 256) = '';";
    terminal.paste(endless).send("\r").shows("STARTED").send(CTRL_C).prompts_after("cancelled");
    terminal.send("SELECT 6 * 7 FROM cust\t").shows("FROM customers").send(";\r").prompts_after(" 42|").quit();

    let mut terminal = Terminal::repl(home.path());
    terminal.prompts_after(":help").send(UP).shows("SELECT 6 * 7 FROM customers;");
    terminal.send(&UP.repeat(5)).shows("AS total\nFROM sales;").send("\r").prompts_after(" 490|").quit();
}

#[test]
fn the_terminal_is_given_back_after_a_panic() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::shell(home.path(), "RUST_BACKTRACE=0 framewalk; stty -a");
    terminal.shows("[1 Input]").send("\x1b[24~").shows("F12 asks for a panic").ends();
    assert!(terminal.text().contains("icanon") && !terminal.text().contains("-icanon"), "{}", terminal.text());
}

#[test]
fn the_terminal_is_given_back_when_the_system_refuses_memory() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::shell(home.path(), "RUST_BACKTRACE=0 framewalk; echo status $?; stty -a");
    terminal.shows("[1 Input]").send("\x1b[23~").shows("status 1").ends();
    assert!(terminal.text().contains("icanon") && !terminal.text().contains("-icanon"), "{}", terminal.text());
}

#[test]
fn the_terminal_is_given_back_after_sigterm() {
    let home = tempfile::tempdir().unwrap();
    assert!(
        !Terminal::shell(home.path(), "exec framewalk learn")
            .shows("What do you write?")
            .signal("TERM")
            .ends()
            .success()
    );
}

#[test]
fn ctrl_z_goes_to_the_shell_and_fg_comes_back() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::shell(home.path(), "set -m; framewalk; echo stopped; read line; fg");
    terminal.shows("[1 Input]").send("3").shows("[3 Order]").send("\x1a").shows("stopped");
    terminal.wait("the plain screen", is_given_back).send("\r").shows("[3 Order]").send("q");
    assert!(terminal.ends().success());
}

#[test]
fn typing_goes_on_during_long_work_and_esc_cancels_it() {
    let home = tempfile::tempdir().unwrap();
    let endless = "SELECT rank() OVER (ORDER BY id) FROM range(3000000) WHERE sha2(repeat(string(id), 5000), 256) = ''";
    let is_a_while = |line: &str| line.contains("working") && !line.contains(" 0.");
    let mut terminal = Terminal::shell(home.path(), "exec framewalk");
    terminal.shows("sales · 6 rows").paste(endless).shows("running").send(" AND 1 = 1").shows("AND 1 = 1");
    terminal
        .send("\r")
        .wait("a second of work", |screen| screen.contents().lines().any(is_a_while))
        .send(CTRL_C)
        .shows("✗ cancelled");
    terminal
        .wait("stepping", |screen| !screen.contents().contains("editing"))
        .send("u")
        .wait("the old query", |screen| !screen.contents().contains('✗'));
    assert!(terminal.shows("sales · 6 rows").send("q").ends().success());
}

#[test]
fn an_answer_can_be_written_in_the_users_own_editor() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("mine.sql"), "SELECT 'from my editor'").unwrap();
    let mut terminal = Terminal::shell(home.path(), "VISUAL= EDITOR='cp mine.sql' exec framewalk drill kiln-average");
    assert!(terminal.shows("your answer").send("V").shows("SELECT 'from my editor'").send("qq").ends().success());
}

const ENDLESS: &str = "SELECT count(*) FROM range(3000000) WHERE sha2(repeat(string(id), 5000), 256) = \"\"";

#[test]
fn a_long_run_shows_progress_and_ctrl_c_leaves_the_old_file_alone() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("out.csv"), "old").unwrap();
    let mut terminal = Terminal::shell(home.path(), &format!("exec framewalk run --output out.csv -e '{ENDLESS}'"));
    assert!(terminal.shows("running").send(CTRL_C).ends().signal().is_some());
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(home.path().join("out.csv")).unwrap(), "old");
}

#[test]
fn the_prompt_shows_progress_and_does_not_wait_for_the_pitfall_checks() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::repl(home.path());
    terminal
        .prompts_after(":help")
        .send(&format!("{ENDLESS};\r"))
        .shows("running")
        .send(CTRL_C)
        .prompts_after("cancelled");
    // The query never reads `slow`, but the checks look at all that a window is given.
    let ties = "SELECT max(n * id) FROM (SELECT id, row_number() OVER (ORDER BY id % 2) n FROM slow);\r";
    let slow = |rows| {
        format!(
            "CREATE OR REPLACE TEMP VIEW slow AS SELECT id, sha2(repeat(string(id), 5000), 256) slow FROM range({rows});\r"
        )
    };
    terminal.send(&slow(1_000_000)).send(ties).prompts_after(" 999999000000|");
    terminal
        .send(&slow(1000))
        .send(ties)
        .prompts_after(" 999000|")
        .send("SELECT 'typed")
        .shows("! Nothing orders a tie");
    terminal.send("ahead';\r").prompts_after("|typedahead|").quit();
}

#[test]
fn each_entry_of_a_released_history_comes_back() {
    let (home, stored) = (tempfile::tempdir().unwrap(), include_str!("../released/history"));
    std::fs::write(home.path().join("history"), stored).unwrap();
    let mut terminal = Terminal::repl(home.path());
    terminal.resize(200, 24).prompts_after(":help");
    for entry in stored.lines().skip(1).collect::<Vec<_>>().into_iter().rev() {
        let line = format!("sales> {}", entry.replace("\\\\", "\\"));
        terminal.send(UP).wait(&line, |screen| screen.contents().trim_end().ends_with(&line));
    }
    terminal.send(CTRL_C).prompts_after("").send("SELECT 6 * 7;\r").prompts_after("42|").quit();
    assert_eq!(std::fs::read_to_string(home.path().join("history")).unwrap(), format!("{stored}SELECT 6 * 7;\n"));
}
