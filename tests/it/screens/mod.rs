//! Presses keys and reads the screen.

mod autosave;
mod bringing;
mod course;
mod demos;
mod drills;
mod editing;
mod everywhere;
mod pasted;
mod picker;
mod pictures;
mod progress;
mod random;
mod released;
mod tools;
mod why;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use framewalk::internal::{App, Setting, Start};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::Modifier;
use unicode_width::UnicodeWidthStr;

const RUNNING_TOTAL: &str = "sum(amount) OVER (PARTITION BY region ORDER BY sale_date)";
const TOP_PER_DEPT: &str = "SELECT name, dept, salary,
       rank() OVER (PARTITION BY dept ORDER BY salary DESC) AS place
FROM salaries WHERE salary IS NOT NULL
QUALIFY place <= 2
ORDER BY dept, place";
const PYSPARK: &str = r#"from pyspark.sql import Window, functions as F

w = Window.partitionBy("region").orderBy("sale_date")
sales.withColumn("total", F.sum("amount").over(w)).show()"#;

struct Screen {
    app: App,
    size: (u16, u16),
    buffer: Buffer,
    has_quit: bool,
}

impl Screen {
    fn new(start: Start, setting: Setting) -> Self {
        let mut screen =
            Self { app: App::new(start, setting), size: (0, 0), buffer: Buffer::default(), has_quit: false };
        screen.resize(80, 24);
        screen
    }

    fn of(program: &str) -> Self {
        Self::new(Start::Workbench(Some(program)), Setting::default())
    }

    fn send(&mut self, event: &Event) -> &mut Self {
        self.has_quit |= !self.app.update(event);
        self.draw()
    }

    fn draw(&mut self) -> &mut Self {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        self.buffer = terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone();
        self
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.size = (width, height);
        self.send(&Event::Resize(width, height))
    }

    /// Keys with spaces between them, such as `4 Down Ctrl-l`.
    fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').fold(self, |screen, name| screen.send(&Event::Key(key(name))))
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |screen, c| screen.send(&Event::Key(KeyCode::Char(c).into())))
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.send(&Event::Paste(text.to_owned()))
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    /// Clicks on the first place that shows `text`.
    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.shows(text).text();
        let found = screen.lines().zip(0..).find_map(|(line, row)| Some((line.split_once(text)?.0.width(), row)));
        let (column, row) = found.unwrap();
        self.mouse(MouseEventKind::Down(MouseButton::Left), column as u16, row)
    }

    fn text(&self) -> String {
        let line = |cells: &[Cell]| {
            let mut line = String::new();
            // A wide character covers the cell after it.
            while let Some(cell) = cells.get(line.width()) {
                line += cell.symbol();
            }
            line.trim_end().to_owned() + "\n"
        };
        self.buffer.content.chunks(self.size.0.into()).map(line).collect()
    }

    /// The characters that are drawn with `modifier`.
    fn marked(&self, modifier: Modifier) -> String {
        self.buffer.content.iter().filter(|cell| cell.modifier.contains(modifier)).map(Cell::symbol).collect()
    }

    /// The words are found also where a line breaks between them.
    fn has(&self, words: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        squeezed(&self.text()).contains(&squeezed(words))
    }

    #[track_caller]
    fn shows(&mut self, words: &str) -> &mut Self {
        assert!(self.has(words), "`{words}` is missing from\n{}", self.text());
        self
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        assert!(!self.has(words), "`{words}` should not be in\n{}", self.text());
        self
    }

    fn snapshot(&mut self, name: &str) -> &mut Self {
        insta::with_settings!({ snapshot_path => "../snapshots/screens", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, self.text());
        });
        self
    }
}

fn key(name: &str) -> KeyEvent {
    use KeyCode::*;
    if let Some(rest) = name.strip_prefix("Ctrl-") {
        return KeyEvent::new(key(rest).code, KeyModifiers::CONTROL);
    }
    let mut named =
        [Left, Right, Up, Down, Home, End, PageUp, PageDown, Enter, Esc, Tab, BackTab, Backspace].into_iter();
    let code = match name {
        "Space" => Char(' '),
        "F1" => F(1),
        "F2" => F(2),
        _ => named.find(|code| format!("{code:?}") == name).unwrap_or_else(|| Char(name.parse().unwrap())),
    };
    code.into()
}
