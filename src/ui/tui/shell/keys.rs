//! One table for each screen gives its key bindings, its hint bar and its part of the help page.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::explain::walk::Stage;
use crate::language::rewrite::Knob;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Accept,
    Back,
    Quit,
    Help,
    Suspend,
    NextTab,
    Tab(super::app::Tab),
    Stage(Stage),
    /// Moves among the query's steps, or among its windows, by one.
    Step(isize),
    Window(isize),
    Scroll(isize),
    Speed(isize),
    Play,
    GoTo,
    Edit,
    Complete,
    NewLine,
    Clear,
    Tables,
    Open,
    Compare,
    CompareWith,
    Map,
    Shuffle,
    Turn(Knob),
    Undo,
    Cells,
    AddRow,
    RemoveRow,
    Pitfalls,
    Fix,
    Translate,
    Cost,
    Dialect,
    Engines,
    /// On to the next page or question.
    GoOn,
    /// Turns a lesson's pages, whatever is left to do on this one.
    Page(isize),
    /// Opens what is on the screen in the workbench.
    Explore,
    Mark,
    Choose(usize),
    Run,
    Check,
    Hint,
    Solution,
    OwnEditor,
    Save,
    SaveDemo,
    Notes,
    Restore,
    Mend,
    Redo,
    /// Saves the text itself.
    Write,
    Windows,
    Why,
    Fate,
    Chart,
    /// A problem's expected output, and its next example.
    Expected,
    NextExample,
    LeaveProblem,
}

/// Keys, each with what it does.
type Presses = &'static [(KeyPress, Action)];

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    /// As the hint bar and the help page write the keys.
    pub label: &'static str,
    keys: Presses,
    pub help: &'static str,
    /// A word for the hint bar, which shows as many as fit, in the table's order. Empty to stay out of it.
    pub hint: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyPress {
    Plain(KeyCode),
    Control(char),
    Alt(KeyCode),
}

pub(crate) const fn bind(label: &'static str, hint: &'static str, help: &'static str, keys: Presses) -> Binding {
    Binding { label, keys, help, hint }
}

pub(crate) const fn c(character: char) -> KeyPress {
    KeyPress::Plain(KeyCode::Char(character))
}

use Action::*;
use KeyPress::{Alt, Control, Plain};

pub(crate) const fn f(number: u8) -> KeyPress {
    KeyPress::Plain(KeyCode::F(number))
}

pub(crate) const LEFT: KeyPress = Plain(KeyCode::Left);
pub(crate) const RIGHT: KeyPress = Plain(KeyCode::Right);
pub(crate) const PAGE_UP: KeyPress = Plain(KeyCode::PageUp);
pub(crate) const PAGE_DOWN: KeyPress = Plain(KeyCode::PageDown);
pub(crate) const BACK: Action = Page(-1);
pub(crate) const FORTH: Action = Page(1);
pub(crate) const COMPLETE: (KeyPress, Action) = (Plain(KeyCode::Tab), Complete);
pub(crate) const ESCAPE: (KeyPress, Action) = (Plain(KeyCode::Esc), Back);
pub(crate) const ENTER: (KeyPress, Action) = (Plain(KeyCode::Enter), Accept);
pub(crate) const SIDEWAYS: Presses = &[(LEFT, Left), (c('h'), Left), (RIGHT, Right), (c('l'), Right)];
pub(crate) const UPRIGHT: Presses =
    &[(Plain(KeyCode::Up), Up), (c('k'), Up), (Plain(KeyCode::Down), Down), (c('j'), Down)];
pub(crate) const PAGES: Presses = &[(PAGE_UP, PageUp), (c('K'), PageUp), (PAGE_DOWN, PageDown), (c('J'), PageDown)];
pub(crate) const ENDS: Presses =
    &[(Plain(KeyCode::Home), Home), (c('g'), Home), (Plain(KeyCode::End), End), (c('G'), End)];
pub(crate) const CLOSE: Binding = bind("Esc", "back", "go back", &[ESCAPE, (c('q'), Back), (Control('c'), Back)]);

pub(crate) const HELP: Binding = bind("?", "help", "this page", &[(c('?'), Help), (f(1), Help)]);
pub(crate) const QUIT: Binding = bind("q", "quit", "quit", &[(c('q'), Quit), (Control('c'), Quit)]);
pub(crate) const LEAVE: Binding = Binding { hint: "back", help: "go back", ..QUIT };
pub(crate) const GO_ON: Binding = bind("Enter", "go on", "go on", &[(Plain(KeyCode::Enter), GoOn)]);
pub(crate) const EXPLORE: Binding = bind("w", "workbench", "step through it in the workbench", &[(c('w'), Explore)]);
pub(crate) const LANGUAGE: Binding = bind(
    "T",
    "language",
    "go through Spark SQL, PySpark, PostgreSQL and MySQL (also F2)",
    &[(c('T'), Translate), (F2, Translate)],
);
/// Where letters are typed.
pub(crate) const LANGUAGE_TYPING: Binding =
    bind("F2", "language", "go through Spark SQL, PySpark, PostgreSQL and MySQL", &[(F2, Translate)]);
pub(crate) const UPRIGHT_TYPING: Presses = &[(Plain(KeyCode::Up), Up), (Plain(KeyCode::Down), Down)];
pub(crate) const CLOSE_TYPING: Binding = bind("Esc", "back", "go back", &[ESCAPE, (Control('c'), Back)]);
pub(crate) const HELP_TYPING: Binding = bind("F1", "help", "this page", &[(f(1), Help)]);
pub(crate) const PAGES_TYPING: Binding =
    bind("PgUp PgDn", "", "scroll by a page", &[(PAGE_UP, PageUp), (PAGE_DOWN, PageDown)]);
/// Only while the text has something to mend.
pub(crate) const MEND: Binding =
    bind("Ctrl-F", "mend", "mend the mistake (also F4)", &[(Control('f'), Mend), (f(4), Mend)]);
pub(crate) const WRITE: Binding = bind("Ctrl-S", "", "save the text to a file", &[(Control('s'), Write)]);
const NEXT_EXAMPLE: Binding =
    bind("Ctrl-N", "next example", "go to the problem's next example", &[(Control('n'), NextExample)]);
const OPEN: Binding = bind(
    "o",
    "your own file",
    "open a table, a query or a notebook; or paste one, or a problem's page",
    &[(c('o'), Open)],
);
const F2: KeyPress = f(2);
const F3: KeyPress = f(3);

pub(crate) static EVERYWHERE: &[Binding] = &[
    bind("Ctrl-T", "", "the next tab; each keeps its place", &[(Control('t'), NextTab)]),
    bind("Ctrl-Z", "", "suspend the program, except while you type", &[(Control('z'), Suspend)]),
];

/// While the program is busy.
pub(crate) static WAITING: &[Binding] = &[CLOSE_TYPING];

pub(crate) static SCROLLING: &[Binding] = &[
    bind("↑↓", "scroll", "scroll (also k j, the wheel)", UPRIGHT),
    bind("PgUp PgDn", "", "scroll by a page", PAGES),
    bind("Home End", "", "go to the top, the bottom", ENDS),
];

#[rustfmt::skip]
pub(crate) static STEPPING: &[Binding] = &[
    bind("←→", "step", "the step before, the next step (also h l)", SIDEWAYS),
    bind("↑↓", "row", "the row above, the row below (also k j, the wheel, a click)", UPRIGHT),
    bind("y", "why", "follow this row's cells back to the stored rows; or click a cell twice", &[(c('y'), Why)]),
    bind("Y", "", "see where this row goes, or what drops it", &[(c('Y'), Fate)]),
    bind("space", "play", "play or pause", &[(c(' '), Play)]),
    bind("e", "edit", "edit the text; pasting does so too", &[(c('e'), Edit), (Plain(KeyCode::Enter), Edit)]),
    bind("c", "compare", "set the window beside its twin; again for the next twin", &[(c('c'), Compare)]),
    bind("v", "chart", "draw the window over time", &[(c('v'), Chart)]),
    bind("Tab", "window", "the next window column (Shift-Tab: the one before)", &[(Plain(KeyCode::Tab), Window(1)), (Plain(KeyCode::BackTab), Window(-1))]),
    bind("W", "windows", "list the windows", &[(c('W'), Windows)]),
    bind("O", "expected", "set the result beside the output that the problem expects", &[(c('O'), Expected)]),
    NEXT_EXAMPLE,
    bind("t", "table", "choose a table", &[(c('t'), Tables)]),
    OPEN.hinted(""),
    bind("f", "ROWS/RANGE", "switch between ROWS, RANGE and PostgreSQL's GROUPS", &[(c('f'), Turn(Knob::Unit))]),
    bind("X", "", "go through PostgreSQL's kinds of EXCLUDE", &[(c('X'), Turn(Knob::Exclusion))]),
    bind("s", "shuffle", "put the tied rows in another order that the engine may use", &[(c('s'), Shuffle)]),
    bind("m", "map", "show every row's frame at once", &[(c('m'), Map)]),
    bind("1-5", "stage", "go to a stage of the window", &[
        (c('1'), Action::Stage(Stage::Input)), (c('2'), Action::Stage(Stage::Partition)), (c('3'), Action::Stage(Stage::Order)),
        (c('4'), Action::Stage(Stage::Frame)), (c('5'), Action::Stage(Stage::Result)),
    ]),
    bind(", .", "", "the query's step before, its next step", &[(c(','), Step(-1)), (c('.'), Step(1))]),
    bind("PgUp PgDn", "", "the partition before, the next one (also K J)", PAGES),
    bind("Home End", "", "the first row, the last row (also g G)", ENDS),
    bind("/", "go to", "go to a row by number, a partition by key, or the largest", &[(c('/'), GoTo)]),
    bind("- +", "", "play slower, faster", &[(c('-'), Speed(-1)), (c('+'), Speed(1)), (c('='), Speed(1))]),
    bind("< >", "", "scroll a wide table sideways (also H L)", &[(c('<'), Scroll(-1)), (c('H'), Scroll(-1)), (c('>'), Scroll(1)), (c('L'), Scroll(1))]),
    bind("C", "", "compare with a window that you type", &[(c('C'), CompareWith)]),
    bind("[ ]", "start", "move the frame's start earlier, later", &[(c('['), Turn(Knob::StartEarlier)), (c(']'), Turn(Knob::StartLater))]),
    bind("{ }", "end", "move the frame's end earlier, later", &[(c('{'), Turn(Knob::EndEarlier)), (c('}'), Turn(Knob::EndLater))]),
    bind("d", "direction", "flip the order's direction", &[(c('d'), Turn(Knob::Direction))]),
    bind("n", "", "flip where NULLs sort", &[(c('n'), Turn(Knob::Nulls))]),
    bind("p", "", "drop the partition, or add one", &[(c('p'), Turn(Knob::Partition))]),
    bind("x", "function", "change the function", &[(c('x'), Turn(Knob::Function))]),
    bind("i", "cells", "edit the table's cells and rows", &[(c('i'), Cells)]),
    bind("u", "undo", "undo the last change", &[(c('u'), Undo)]),
    bind("R", "earlier work", "list your earlier work, to go on with it", &[(c('R'), Restore)]),
    bind("!", "", "read about the pitfalls that these rows show", &[(c('!'), Pitfalls)]),
    bind("a", "", "apply the pitfall's fix", &[(c('a'), Fix)]),
    bind("T", "translate", "translate to the other language", &[(c('T'), Translate)]),
    bind("B", "engine", "switch the database: Spark, PostgreSQL or MySQL (also F3)", &[(c('B'), Dialect), (F3, Dialect)]),
    bind("A", "", "run the text on all three engines, and compare", &[(c('A'), Engines)]),
    bind("$", "cost", "what this costs in Spark", &[(c('$'), Cost)]),
    bind("E", "export", "write a web page, a picture of this step, or a worksheet", &[(c('E'), Save)]),
    bind("D", "", "save this as a demo", &[(c('D'), SaveDemo)]),
    WRITE,
    bind("Esc", "", "stop playing, comparing or shuffling", &[ESCAPE]),
    HELP,
    QUIT,
];

/// Any other key goes to the text.
#[rustfmt::skip]
pub(crate) static EDITING: &[Binding] = &[
    bind("Tab", "complete", "complete a word, again for the next choice; or indent (Shift-Tab goes back)", &[COMPLETE]),
    bind("Ctrl-L", "clear", "clear the text", &[(Control('l'), Clear)]),
    bind("F3", "", "switch between Spark, PostgreSQL and MySQL", &[(F3, Dialect)]),
    bind("Ctrl-Z", "undo", "undo typing (also Ctrl-U)", &[(Control('z'), Undo), (Control('u'), Undo)]),
    bind("Ctrl-Y", "", "redo it", &[(Control('y'), Redo)]),
    bind("Shift-←→", "", "select, as dragging does; Ctrl-X cuts, and Ctrl-V puts back", &[]),
    bind("Enter", "", "finish a text of one line, or else start a new line", &[ENTER]),
    bind("Alt-Enter", "new line", "start a new line (also Ctrl-J)", &[(Alt(KeyCode::Enter), NewLine), (Control('j'), NewLine)]),
    HELP_TYPING,
    bind("Esc", "done", "go back to stepping", &[ESCAPE, (Control('c'), Back)]),
];

pub(crate) static ANSWERING: &[Binding] = &[
    bind("Tab", "", "complete a word", &[COMPLETE]),
    bind("Enter", "accept", "accept", &[ENTER]),
    bind("Esc", "cancel", "cancel", &[ESCAPE, (Control('c'), Back)]),
];

pub(crate) static CELLS: &[Binding] = &[
    bind("←→", "column", "choose a column", SIDEWAYS),
    bind("↑↓", "row", "choose a row", UPRIGHT),
    bind("Enter", "change", "change the cell; NULL or nothing makes it NULL", &[ENTER]),
    bind("a", "add row", "add a copy of this row, which ties with it", &[(c('a'), AddRow)]),
    bind("x", "remove", "remove this row", &[(c('x'), RemoveRow), (Plain(KeyCode::Delete), RemoveRow)]),
    bind("u", "undo", "undo the last change", &[(c('u'), Undo)]),
    CLOSE,
];

pub(crate) static CHOOSING: &[Binding] =
    &[bind("↑↓", "choose", "choose", UPRIGHT), bind("Enter", "open", "open", &[ENTER]), OPEN, CLOSE];

pub(crate) static FOLLOWING: &[Binding] = &[
    bind("↑↓", "line", "choose a line", UPRIGHT),
    bind("←→", "fold", "fold or unfold it", SIDEWAYS),
    bind("Enter", "go to its step", "see it in its step; Esc comes back", &[ENTER]),
    bind("!", "next !", "go to the next line that is marked", &[(c('!'), Pitfalls)]),
    bind("y", "", "unfold all below it", &[(c('y'), Why)]),
    bind("PgUp PgDn", "", "move by a page", PAGES),
    bind("Home End", "", "go to the first, the last", ENDS),
    HELP,
    CLOSE,
];

pub(crate) static COMPARING: &[Binding] =
    &[NEXT_EXAMPLE, bind("x", "leave the problem", "stop checking against the page", &[(c('x'), LeaveProblem)]), CLOSE];

/// Beside those for scrolling.
pub(crate) static READING: &[Binding] = &[
    bind("Enter", "use it", "put this text on the workbench", &[ENTER]),
    bind("a", "fix", "apply the pitfall's fix", &[(c('a'), Fix)]),
    CLOSE,
];

impl Binding {
    pub(crate) const fn hinted(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// Still works, but stays out of the hint bar unless it is `wanted`.
    pub(crate) const fn hinted_if(self, wanted: bool) -> Self {
        if wanted { self } else { self.hinted("") }
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = Action> {
        self.keys.iter().map(|(_, action)| *action)
    }
}

pub(crate) fn action(table: &[Binding], event: &KeyEvent) -> Option<Action> {
    let key = match event.code {
        KeyCode::Char(character) if event.modifiers.contains(KeyModifiers::CONTROL) => Control(character),
        code if event.modifiers.contains(KeyModifiers::ALT) => Alt(code),
        code => Plain(code),
    };
    table.iter().flat_map(|binding| binding.keys).find(|(bound, _)| *bound == key).map(|(_, action)| *action)
}

/// Puts `more` before the last two of `keys`, which lead to help and out.
pub(crate) fn with(mut keys: Vec<Binding>, more: Vec<Binding>) -> Vec<Binding> {
    let at = keys.len().saturating_sub(2);
    keys.splice(at..at, more);
    keys
}
