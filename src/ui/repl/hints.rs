//! The pitfalls of an entry, under its result. The prompt does not wait for a check that takes long.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SendError};
use std::time::Duration;

use itertools::Itertools;

use crate::diagnostic::printable;
use crate::session::Prepared;
use crate::ui::console::{lint, remark};

/// Small tables are checked by then, so their hints come before the prompt.
const PROMPT_DELAY: Duration = Duration::from_millis(100);

/// None if there is nothing to say. The result is out, so a check that fails or is cancelled is no fault of the entry.
pub(super) fn hints(queries: &[Prepared]) -> Option<String> {
    let findings = lint::findings(queries).ok().filter(|findings| !findings.is_empty())?;
    let headlines = findings.iter().map(|finding| format!("! {}\n", printable(&finding.headline))).join("");
    Some(headlines + "  :lint says why, and :step shows it.")
}

/// A check in the background. Dropping it cancels it.
pub(super) struct Check(Arc<AtomicBool>);

impl Check {
    /// `late` gets the hints if they are not there within that delay.
    pub(super) fn start(mut queries: Vec<Prepared>, late: impl FnOnce(String) + Send + 'static) -> Self {
        let ((sender, found), cancel) = (mpsc::sync_channel(0), Arc::<AtomicBool>::default());
        queries.iter_mut().for_each(|query| query.engine.cancel = cancel.clone());
        let check = move || {
            if let Some(Err(SendError(text))) = hints(&queries).map(|text| sender.send(text)) {
                late(text);
            }
        };
        if let Err(error) = crate::large_stack().spawn(check) {
            remark(&format!("note: this was not checked for pitfalls, since no thread can start: {error}"));
        }
        found.recv_timeout(PROMPT_DELAY).iter().for_each(|text| remark(text));
        Self(cancel)
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
