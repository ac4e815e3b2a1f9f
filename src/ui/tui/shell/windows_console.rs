//! What crossterm reports in another way on Windows: AltGr, and a paste.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use itertools::Itertools;

/// Fewer keys at once may be fast typing.
const SHORTEST_PASTE: usize = 3;

/// AltGr comes as Ctrl with Alt, beside the character that it types.
pub(super) fn without_alt_graph(key: &KeyEvent) -> KeyEvent {
    let both = KeyModifiers::CONTROL | KeyModifiers::ALT;
    let types = key.modifiers.contains(both) && key.code.as_char().is_some_and(|c| !c.is_ascii_alphabetic());
    KeyEvent { modifiers: if types { key.modifiers - both } else { key.modifiers }, ..*key }
}

fn typed(event: &Event) -> Option<char> {
    let key = without_alt_graph(&event.as_key_event()?);
    match key.code {
        // A pasted line feed comes as Ctrl-Enter.
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        KeyCode::Char(c) if !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => Some(c),
        _ => None,
    }
}

/// Turns the keys of a `burst`, which came with no pause between them, into a paste. A key that is held down is none.
pub(crate) fn with_pastes(burst: Vec<Event>) -> Vec<Event> {
    let presses = burst
        .into_iter()
        .filter(|event| event.as_key_event().is_none_or(|key| key.kind != KeyEventKind::Release))
        .collect_vec();
    let join = |run: &[Event]| match run.iter().filter_map(typed).collect::<String>() {
        text if run.len() >= SHORTEST_PASTE && !text.chars().all_equal() => vec![Event::Paste(text)],
        _ => run.to_vec(),
    };
    presses.chunk_by(|a, b| typed(a).is_some() && typed(b).is_some()).flat_map(join).collect()
}
