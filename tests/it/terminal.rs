//! Drives the real binary through a pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::BINARY;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    fn repl(home: &Path) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.arg("repl");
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

    fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.wait("bracketed paste", vt100::Screen::bracketed_paste);
        self.send(&format!("\x1b[200~{}\x1b[201~", text.replace('\n', "\r")))
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    #[track_caller]
    fn wait(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        while !holds(self.parser.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(error) => panic!("{error}, without {what}:\n{}", self.parser.screen().contents()),
            }
        }
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.wait(text, |screen| screen.contents().contains(text))
    }

    /// Waits for an empty prompt, with `text` somewhere above it.
    #[track_caller]
    fn prompts_after(&mut self, text: &str) -> &mut Self {
        self.shows(text).wait("a prompt", |screen| screen.contents().trim_end().ends_with("\nsales>"))
    }

    /// The program must end well, and leave the terminal as it found it.
    fn quit(&mut self) {
        self.send(CTRL_D);
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(error) => break assert_eq!(error, RecvTimeoutError::Disconnected),
            }
        }
        assert!(self.child.wait().unwrap().success());
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    }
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
    terminal.send(&UP.repeat(4)).shows("AS total\nFROM sales;").send("\r").prompts_after(" 490|").quit();
}
