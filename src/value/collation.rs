//! How texts are ordered, and which of them are equal.

use std::sync::LazyLock;

use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::{Collator, CollatorBorrowed};
use icu_normalizer::DecomposingNormalizerBorrowed;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub(crate) struct Collation {
    pub order: TextOrder,
    /// Spaces at the end do not count, as in PostgreSQL's CHAR(n) and in MySQL's older collations.
    pub pads: bool,
}

/// Where two meet, the later one here wins.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, serde::Deserialize, serde::Serialize)]
pub(crate) enum TextOrder {
    /// As in a dictionary: apple, Apple, banana. Only the very same texts are equal.
    English,
    /// The same, but letter case and accents make no difference at all.
    Insensitive,
    /// By the code of each character's capital, without its accent: MySQL's `utf8mb4_general_ci`.
    Capitals,
    Bytes,
}

static ENGLISH: LazyLock<CollatorBorrowed> = LazyLock::new(|| collator(Strength::Tertiary));
static INSENSITIVE: LazyLock<CollatorBorrowed> = LazyLock::new(|| collator(Strength::Primary));

fn collator(strength: Strength) -> CollatorBorrowed<'static> {
    let mut options = CollatorOptions::default();
    options.strength = Some(strength);
    Collator::try_new(Default::default(), options).expect("the root collation is compiled in")
}

impl Collation {
    pub(crate) const ENGLISH: Self = Self { order: TextOrder::English, pads: false };
    pub(crate) const ENGLISH_PADDED: Self = Self { order: TextOrder::English, pads: true };
    pub(crate) const INSENSITIVE: Self = Self { order: TextOrder::Insensitive, pads: false };
    pub(crate) const BYTES: Self = Self { order: TextOrder::Bytes, pads: false };

    /// The one under which texts of both are compared.
    pub(crate) fn beside(self, other: Self) -> Self {
        if other.order > self.order || (other.order == self.order && other.pads) { other } else { self }
    }

    pub(crate) fn ignores_case(self) -> bool {
        matches!(self.order, TextOrder::Insensitive | TextOrder::Capitals)
    }

    /// Whether two texts are equal only if their bytes are.
    pub(crate) fn is_exact(self) -> bool {
        !self.pads && !self.ignores_case()
    }

    /// Bytes that sort as the text does.
    pub(crate) fn key(self, text: &str) -> Vec<u8> {
        let (text, mut key) = (if self.pads { text.trim_end_matches(' ') } else { text }, Vec::new());
        match self.order {
            TextOrder::English => {
                let Ok(()) = ENGLISH.write_sort_key_to(text, &mut key);
                key.push(0);
                key.extend(text.bytes());
            }
            TextOrder::Insensitive => {
                let Ok(()) = INSENSITIVE.write_sort_key_to(text, &mut key);
            }
            TextOrder::Capitals => key = text.chars().map(bare_capital).collect::<String>().into_bytes(),
            TextOrder::Bytes => key.extend(text.bytes()),
        }
        key
    }
}

fn bare_capital(c: char) -> char {
    let is_accented = matches!(c, '\u{c0}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' | 'ё' | 'Ё');
    let parts = || DecomposingNormalizerBorrowed::new_nfd().normalize_iter(std::iter::once(c)).next();
    is_accented.then(parts).flatten().unwrap_or(c).to_uppercase().next().unwrap_or(c)
}
