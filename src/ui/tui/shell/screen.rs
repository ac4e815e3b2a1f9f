//! What each screen is to the shell around it, and what they all share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use super::keys::{self, Action, Binding};
use crate::course::Pack;
use crate::course::progress::Progress;
use crate::diagnostic::{Form, Result, Span};
use crate::io::data_folder::Saved;
use crate::session::Session;
use crate::ui::tui::widgets::{Canvas, Drawn, Look, Target};

pub(crate) trait Screen: Send {
    /// The keys that work now, in the order of the hint bar. Of two for one key, the first wins.
    fn keys(&self, context: &Context) -> Vec<Binding>;

    /// An error becomes the notice, and the screen stays.
    fn update(&mut self, input: Input, context: &mut Context) -> Result<Next>;

    /// Changes nothing: what scrolls is worked out each time, so a resize cannot lose the place.
    fn draw(&self, context: &Context, canvas: &mut Canvas, area: Rect);

    /// For the right of the title bar. The first ones are dropped if there is no room.
    fn facts(&self, context: &Context) -> Vec<String> {
        vec![context.form().to_string()]
    }

    /// For a room: it has no title bar, and nothing on it is faint.
    fn is_projected(&self) -> bool {
        false
    }

    /// The sections of the help page.
    fn help(&self, context: &Context) -> Vec<(&'static str, Vec<Binding>)> {
        vec![("On this screen", self.keys(context))]
    }

    /// Does a little of the work that waits for a pause in the typing. False if there is none.
    fn settle(&mut self, _context: &mut Context) -> bool {
        false
    }

    /// How long until it wants an [`Input::Tick`].
    fn pace(&self) -> Option<Duration> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Action(Action),
    /// A key that has no binding.
    Key(KeyEvent),
    Paste(&'a str),
    Click(Target),
    /// The mouse has moved to this byte of the text, with its button down.
    Drag(usize),
    Tick,
    /// What the user's own editor has saved.
    Edited(&'a str),
}

pub(crate) enum Next {
    Stay,
    /// Over this screen, until it closes.
    Open(Box<dyn Screen>),
    /// The user is through with this page, and its owner shows the next.
    Done,
    Close,
    /// Opens this text in the user's own editor.
    Edit(Span),
}

pub(crate) struct Context {
    pub look: Look,
    /// The tables that the program was started with. Its engine's `cancel` stops whatever the user waits for.
    pub session: Session,
    pub progress: Saved<Progress>,
    /// The data folder. Without one, nothing is kept.
    pub home: Option<PathBuf>,
    /// In seconds since 1970.
    pub now: i64,
    /// Where files are saved. Empty for the current folder.
    pub folder: PathBuf,
    pub drawn: Drawn,
    /// An answer to the last key, above the hints.
    pub notice: String,
    /// The demo that was shown last, and its slide.
    pub last_slide: Option<(String, usize)>,
    pack: Option<Arc<Pack>>,
}

impl Next {
    pub(crate) fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }
}

impl Context {
    /// Without a pack, the built-in one is read when it is first wanted.
    pub(crate) fn new(session: Session, pack: Option<Pack>, home: Option<PathBuf>, look: Look, now: i64) -> Self {
        let progress = Progress::open(home.as_deref(), pack.as_ref().and_then(|pack| pack.name.as_deref()));
        let (folder, drawn, notice) = Default::default();
        Self { look, session, progress, home, now, folder, drawn, notice, last_slide: None, pack: pack.map(Arc::new) }
    }

    pub(crate) fn pack(&mut self) -> Result<Arc<Pack>> {
        let pack = self.pack.take().map_or_else(|| Pack::open(None).map(Arc::new), Ok)?;
        Ok(self.pack.insert(pack).clone())
    }

    pub(crate) fn seed(&self) -> u64 {
        crate::course::seed_at(self.now)
    }

    /// With a hint that names the next form.
    pub(crate) fn form_key(&self) -> Binding {
        keys::LANGUAGE
            .hinted(["use Spark SQL", "use PySpark", "use PostgreSQL", "use MySQL"][self.form().next() as usize])
    }

    pub(crate) fn form(&self) -> Form {
        self.progress.language.unwrap_or_default()
    }

    pub(crate) fn set_form(&mut self, form: Form) {
        self.progress.change(move |progress| progress.language = Some(form));
    }

    pub(crate) fn switch_form(&mut self) {
        self.set_form(self.form().next());
    }
}
