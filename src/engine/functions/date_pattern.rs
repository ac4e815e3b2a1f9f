//! Spark's datetime patterns, such as `dd/MM/yyyy HH:mm`: Java's, without the letters that Spark refuses.

use std::rc::Rc;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use itertools::Itertools;

use super::cache::Cache;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::value::datetime::{DAYS, MONTHS};
use crate::value::{Fault, datetime};

enum Piece {
    Literal(char),
    /// A letter, and how often it is repeated.
    Field(char, usize),
    /// `[`: what follows may be missing from the text, as far as the matching `Close`.
    Open,
    Close,
}

pub(crate) fn format(micros: i64, pattern: &str) -> Result<String, Fault> {
    let moment = datetime::timestamp(micros)?;
    let mut text = String::new();
    for piece in compiled(pattern)?.iter() {
        match piece {
            Piece::Literal(c) => text.push(*c),
            Piece::Field(letter, count) => text += &write_field(*letter, *count, moment),
            Piece::Open | Piece::Close => {}
        }
    }
    Ok(text)
}

/// The timestamp that the whole of `text` spells.
pub(crate) fn parse(text: &str, pattern: &str) -> Result<i64, Fault> {
    let pieces = compiled(pattern)?;
    for piece in pieces.iter() {
        match piece {
            Piece::Field(letter @ ('E' | 'F' | 'Q'), _) => {
                let help = "cut that part off the text first, with substring or regexp_replace";
                return Err(invalid(pattern, &format!("`{letter}` can be written but not read"), help));
            }
            Piece::Field(letter @ ('G' | 'O'), _) => {
                return Err(Diagnostic::unsupported(format!("reading a date by the pattern letter `{letter}`")).into());
            }
            _ => {}
        }
    }
    let reading =
        ParsedFields { rest: text, ..ParsedFields::default() }.follow(&pieces).filter(|read| read.rest.is_empty());
    let offset = reading.as_ref().map_or(Ok(None), |reading| datetime::parse_zone(reading.zone))?;
    let clock = reading.and_then(|reading| Some(reading.date()?.and_time(reading.time()?)));
    clock.zip(offset).map(|(clock, offset)| datetime::micros(clock) - offset).ok_or_else(|| {
        let error = Diagnostic::new(format!("the text '{text}' does not fit the pattern '{pattern}'"))
            .help("the pattern must cover the whole text; MM and dd need two digits, while M and d take one or two")
            .help("try_to_date and try_to_timestamp give NULL for such rows");
        Fault::or_null(error.kind(ErrorKind::UnreadableTimestamp))
    })
}

fn compiled(pattern: &str) -> Result<Rc<Vec<Piece>>, Fault> {
    thread_local!(static PATTERNS: Cache<Vec<Piece>> = Cache::default());
    PATTERNS.with(|patterns| patterns.get(pattern, compile))
}

fn compile(pattern: &str) -> Result<Vec<Piece>, Fault> {
    let (mut pieces, mut chars, mut quoted, mut depth) = (Vec::new(), pattern.chars().peekable(), false, 0);
    let quote_it = "put literal text in single quotes, as in yyyy-MM-dd'T'HH:mm";
    while let Some(c) = chars.next() {
        pieces.push(match c {
            '\'' if chars.next_if_eq(&c).is_some() => Piece::Literal(c),
            '\'' => {
                quoted = !quoted;
                continue;
            }
            _ if quoted => Piece::Literal(c),
            '[' => {
                depth += 1;
                Piece::Open
            }
            ']' if depth > 0 => {
                depth -= 1;
                Piece::Close
            }
            ']' | '{' | '}' | '#' => return Err(invalid(pattern, &format!("`{c}` is reserved"), quote_it)),
            _ if c.is_ascii_alphabetic() => field(c, 1 + chars.peeking_take_while(|next| *next == c).count(), pattern)?,
            _ => Piece::Literal(c),
        });
    }
    if quoted { Err(invalid(pattern, "a quote is not closed", quote_it)) } else { Ok(pieces) }
}

fn field(letter: char, count: usize, pattern: &str) -> Result<Piece, Fault> {
    let letters = "the usual letters are yyyy, MM, MMM, dd, EEEE, HH, mm, ss and a; put other text in single quotes";
    let allowed = match letter {
        'a' | 'F' => count == 1,
        'd' | 'H' | 'h' | 'K' | 'k' | 'm' | 's' => count <= 2,
        'D' => count <= 3,
        'G' | 'M' | 'L' | 'E' | 'Q' | 'q' | 'z' => count <= 4,
        'X' | 'x' | 'Z' => count <= 5,
        'y' => count <= 6,
        'S' => count <= 9,
        'V' => count == 2,
        'O' => count == 1 || count == 4,
        'Y' | 'W' | 'w' | 'u' | 'e' | 'c' => {
            let help =
                "the year is yyyy and the day dd; for weeks use weekofyear, dayofweek or date_trunc('week', day)";
            return Err(invalid(pattern, &format!("`{letter}` counts by weeks, which Spark refuses"), help));
        }
        _ => false,
    };
    if allowed {
        return Ok(Piece::Field(
            match letter {
                'L' => 'M',
                'q' => 'Q',
                _ => letter,
            },
            count,
        ));
    }
    Err(invalid(pattern, &format!("`{}` stands for nothing", letter.to_string().repeat(count)), letters))
}

fn invalid(pattern: &str, reason: &str, help: &str) -> Fault {
    let percent = "Spark's patterns have no % codes: '%Y-%m-%d %H:%i:%s' is written 'yyyy-MM-dd HH:mm:ss'";
    Diagnostic::new(format!("in the pattern '{pattern}', {reason}"))
        .help(if pattern.contains('%') { percent } else { help })
        .into()
}

fn write_field(letter: char, count: usize, moment: NaiveDateTime) -> String {
    let name = |full: &str| if count == 4 { full } else { &full[..3] }.to_owned();
    let (year, quarter) = (moment.year(), moment.quarter());
    let number = match (letter, count) {
        ('y', 2) => year.unsigned_abs() % 100,
        ('y', _) if year < 0 => return format!("-{:0count$}", -year),
        ('y', 4..) if year >= 10i32.pow(count as u32) => return format!("+{year}"),
        ('y', _) => year.unsigned_abs(),
        ('M', 3..) => return name(MONTHS[moment.month0() as usize]),
        ('M', _) => moment.month(),
        ('d', _) => moment.day(),
        ('D', _) => moment.ordinal(),
        ('F', _) => moment.day0() % 7 + 1,
        ('E', _) => return name(DAYS[moment.weekday() as usize]),
        ('Q', 3) => return format!("Q{quarter}"),
        ('Q', 4) => return format!("{} quarter", ["1st", "2nd", "3rd", "4th"][quarter as usize - 1]),
        ('Q', _) => quarter,
        ('H', _) => moment.hour(),
        ('k', _) => (moment.hour() + 23) % 24 + 1,
        ('K', _) => moment.hour() % 12,
        ('h', _) => moment.hour12().1,
        ('m', _) => moment.minute(),
        ('s', _) => moment.second(),
        ('S', _) => moment.nanosecond() / 10u32.pow(9 - count as u32),
        ('a', _) => return if moment.hour12().0 { "PM" } else { "AM" }.to_owned(),
        ('G', 4) => return if year > 0 { "Anno Domini" } else { "Before Christ" }.to_owned(),
        ('G', _) => return if year > 0 { "AD" } else { "BC" }.to_owned(),
        _ => return utc(letter, count).to_owned(),
    };
    format!("{number:0count$}")
}

/// How a zone letter spells UTC.
fn utc(letter: char, count: usize) -> &'static str {
    match (letter, count) {
        ('X', _) | ('Z', 5) => "Z",
        ('O', _) | ('Z', 4) => "GMT",
        ('x', 1) => "+00",
        ('x', 3 | 5) => "+00:00",
        ('x' | 'Z', _) => "+0000",
        ('z', 4) => "Coordinated Universal Time",
        _ => "UTC",
    }
}

/// The least and most digits of a numeric field.
fn width(piece: &Piece) -> Option<(usize, usize)> {
    match *piece {
        Piece::Field('S', count) => Some((1, count)),
        Piece::Field('D', count @ 2..) => Some((count, 3)),
        Piece::Field('y' | 'M' | 'd' | 'H' | 'h' | 'K' | 'k' | 'm' | 's', 2) => Some((2, 2)),
        Piece::Field('y', count) | Piece::Field('M' | 'd' | 'D' | 'H' | 'h' | 'K' | 'k' | 'm' | 's', count @ 1) => {
            Some((count, 19))
        }
        _ => None,
    }
}

/// What has been read of a text so far.
#[derive(Clone, Default)]
struct ParsedFields<'a> {
    rest: &'a str,
    fields: Vec<(char, u32)>,
    zone: &'a str,
}

impl<'a> ParsedFields<'a> {
    fn follow(mut self, pieces: &[Piece]) -> Option<Self> {
        // For each open `[`, the state to go back to, and how many sections deep a failure has skipped.
        let (mut saved, mut skipping) = (Vec::new(), 0);
        for (at, piece) in pieces.iter().enumerate() {
            let read = match piece {
                Piece::Open if skipping > 0 => {
                    skipping += 1;
                    continue;
                }
                Piece::Close if skipping > 0 => {
                    skipping -= 1;
                    continue;
                }
                _ if skipping > 0 => continue,
                Piece::Open => {
                    saved.push(self.clone());
                    continue;
                }
                Piece::Close => saved.pop().map(drop),
                Piece::Literal(c) => self.word(c.encode_utf8(&mut [0; 4])),
                Piece::Field(letter, count) => self.field(*letter, *count, &pieces[at..]),
            };
            if read.is_none() {
                (self, skipping) = (saved.pop()?, 1);
            }
        }
        Some(self)
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let (_, rest) = self.rest.split_at_checked(word.len()).filter(|(head, _)| head.eq_ignore_ascii_case(word))?;
        self.rest = rest;
        Some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    /// Reads the first of `pieces`.
    fn field(&mut self, letter: char, count: usize, pieces: &[Piece]) -> Option<()> {
        let value = match (letter, width(&pieces[0])) {
            (_, Some((least, most))) => {
                // In yyyyMMdd the year leaves four digits for the fields of fixed width after it.
                let fixed = pieces[1..].iter().map_while(|piece| width(piece).filter(|(least, most)| least == most));
                let reserved: usize = fixed.map(|(digits, _)| digits).sum();
                let run = self.rest.bytes().take_while(u8::is_ascii_digit).count();
                let length = run.saturating_sub(reserved).clamp(least, most);
                let digits = self.take(length).filter(|_| length <= run)?;
                match (letter, count) {
                    ('S', _) => datetime::fraction_micros(digits)?,
                    ('y', 2) => 2000 + digits.parse::<u32>().ok()?,
                    ('y', 4..) if length > count => return None,
                    _ => digits.parse().ok()?,
                }
            }
            ('M', _) => {
                1 + MONTHS.iter().position(|name| self.word(if count == 3 { &name[..3] } else { name }).is_some())?
                    as u32
            }
            ('a', _) => ["AM", "PM"].iter().position(|half| self.word(half).is_some())? as u32,
            _ => return self.zone(letter, count),
        };
        self.get(letter).is_none_or(|earlier| earlier == value).then(|| self.fields.push((letter, value)))
    }

    fn zone(&mut self, letter: char, count: usize) -> Option<()> {
        if matches!((letter, count), ('z' | 'V', _) | ('Z', 4)) {
            self.zone = self.take(self.rest.find(' ').unwrap_or(self.rest.len())).filter(|zone| !zone.is_empty())?;
            return Some(());
        }
        if utc(letter, count) == "Z" && self.word("Z").is_some() {
            return Some(());
        }
        let shapes: &[&str] = match (letter, count) {
            ('X' | 'x', 1) => &["+0000", "+00"],
            ('X' | 'x', 3) | (_, 5) => &["+00:00"],
            _ => &["+0000"],
        };
        let outline = |c: char| {
            if c.is_ascii_digit() {
                '0'
            } else if c == '-' {
                '+'
            } else {
                c
            }
        };
        let shape = shapes.iter().find(|shape| self.rest.chars().take(shape.len()).map(outline).eq(shape.chars()))?;
        self.zone = self.take(shape.len())?;
        Some(())
    }

    fn get(&self, letter: char) -> Option<u32> {
        self.fields.iter().find(|(own, _)| *own == letter).map(|(_, value)| *value)
    }

    /// What the pattern leaves out is taken from 1970-01-01.
    fn date(&self) -> Option<NaiveDate> {
        let (year, month, day) = (i32::try_from(self.get('y').unwrap_or(1970)).ok()?, self.get('M'), self.get('d'));
        let Some(ordinal) = self.get('D') else {
            return NaiveDate::from_ymd_opt(year, month.unwrap_or(1), day.unwrap_or(1));
        };
        NaiveDate::from_yo_opt(year, ordinal)
            .filter(|date| month.is_none_or(|month| month == date.month()) && day.is_none_or(|day| day == date.day()))
    }

    fn time(&self) -> Option<NaiveTime> {
        let ranges = [('H', 0..=23), ('k', 1..=24), ('K', 0..=11), ('h', 1..=12)];
        if ranges.iter().any(|(letter, range)| self.get(*letter).is_some_and(|hour| !range.contains(&hour))) {
            return None;
        }
        let half = self.get('a');
        let hour = match self.get('H').or(self.get('k')) {
            Some(hour) if half.is_some_and(|half| half != hour % 24 / 12) => return None,
            Some(hour) => hour % 24,
            None => self.get('K').or(self.get('h')).unwrap_or(0) % 12 + 12 * half.unwrap_or(0),
        };
        let [minute, second, micros] = ['m', 's', 'S'].map(|letter| self.get(letter).unwrap_or(0));
        NaiveTime::from_hms_micro_opt(hour, minute, second, micros)
    }
}
