//! No sequence of keys, clicks and sizes makes a screen panic.

use rayon::prelude::*;

use super::*;

const PROGRAMS: &[&str] = &[
    RUNNING_TOTAL,
    TOP_PER_DEPT,
    PYSPARK,
    "",
    "SELECT",
    "SELECT 1",
    "SELECT *, sum(amount) OVER (ORDER BY amount RANGE 5 PRECEDING), rank() OVER (ORDER BY rep) FROM sales WHERE false",
    "SELECT ntile(5) OVER (ORDER BY x), percent_rank() OVER (ORDER BY x) FROM VALUES (NULL) t(x)",
    "SELECT lead(celsius, 2, 0) IGNORE NULLS OVER (PARTITION BY sensor ORDER BY hour DESC) FROM readings",
    "SELECT count(*) OVER (PARTITION BY user ORDER BY ts RANGE INTERVAL 30 MINUTES PRECEDING) FROM clicks",
    "SELECT avg(x) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING)
     FROM VALUES (double('NaN')), (1e308), (-1e308), (double('inf')), (NULL), (0d) t(x)",
    "SELECT max(x) OVER (ORDER BY x RANGE 1 PRECEDING) FROM VALUES (9223372036854775807), (-9223372036854775807) t(x)",
    "SELECT collect_list(`名前`) OVER (ORDER BY `名前`) FROM VALUES ('👩‍👩‍👧'), ('a\\nb\\u001b'), (repeat('語', 90)), ('') t(`名前`)",
    "WITH spent AS (SELECT name, country, sum(total) AS total FROM orders JOIN customers USING (customer_id) GROUP BY ALL)
     SELECT *, nth_value(name, 2) OVER (PARTITION BY country ORDER BY total) FROM spent LIMIT 3; SELECT 1 / 0",
    "SELECT id, sum(id) OVER (PARTITION BY id % 3 ORDER BY id DIV 7 ROWS 20 PRECEDING) FROM range(150)",
];
const KEYS: &str = "Left Right Right Right Up Down Down Home End PageUp PageDown Enter Enter Esc Esc Esc Esc Tab BackTab \
    Backspace Space Ctrl-l Ctrl-u Ctrl-j 1 2 3 4 4 5 , . / - + < > [ ] { } ! ? $ a B c C d e f i m n p R s t T u u v x y y Y 語";
const EVENTS: usize = 300;

const COURSE_KEYS: &str = "Left Right Right Up Down Down Home End PageUp PageDown Enter Enter Enter Enter Enter Esc Tab \
    Backspace Space Ctrl-l Ctrl-u Ctrl-j Ctrl-n Ctrl-n Ctrl-b Ctrl-g F1 F2 1 2 4 ! ? c e r S T v V w x y 語";

impl Screen {
    fn do_anything(&mut self, random: &mut fastrand::Rng, keys: &str) {
        let (width, height) = self.size;
        match random.u8(..40) {
            0 => self.resize(random.u16(1..55), random.u16(1..20)),
            1..4 => self.resize(random.u16(50..170), random.u16(18..40)),
            4..8 => self.mouse(MouseEventKind::Down(MouseButton::Left), random.u16(..width), random.u16(..height)),
            8 => self.mouse(MouseEventKind::ScrollDown, 0, 0),
            _ => self.press(random.choice(keys.split_whitespace().collect::<Vec<_>>()).unwrap()),
        };
        self.app.wait(1);
    }
}

#[test]
fn nothing_panics_in_the_workbench() {
    PROGRAMS.par_iter().enumerate().for_each(|(seed, program)| {
        let (mut random, mut screen) = (fastrand::Rng::with_seed(seed as u64), Screen::of(program));
        for event in 1..=EVENTS {
            // Typing soon spoils a program, so it is put back now and then.
            if event % 50 == 0 {
                screen.resize(80, 24).click("Explore").press("Esc Esc").paste(program).press("Esc");
            }
            screen.do_anything(&mut random, KEYS);
        }
        screen.resize(1, 1).resize(80, 24).click("Explore").press("Esc Esc ?").shows("Stepping");
    });
}

#[test]
fn nothing_panics_in_the_course_or_the_drills() {
    let starts = [
        Start::Learn(None),
        Start::Learn(Some("default-frame")),
        Start::Learn(Some("shuffles-and-skew")),
        Start::Drill(None),
        Start::Drill(Some("kiln-average")),
        Start::Quick { seed: 1 },
        Start::Quick { seed: 100 },
        Start::Interview { minutes: 2, seed: 1 },
    ];
    starts.par_iter().enumerate().for_each(|(seed, start)| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        // Esc soon leaves a screen, so it is opened again.
        for _ in 0..3 {
            let mut screen = Screen::new(*start, Setting::default());
            (0..EVENTS / 2).for_each(|_| screen.do_anything(&mut random, COURSE_KEYS));
            let text = screen.resize(1, 1).resize(80, 24).text();
            assert!(["Esc ", "q quit", "q back"].iter().any(|way_out| text.contains(way_out)), "{text}");
        }
    });
}

#[test]
fn nothing_panics_before_a_room() {
    let keys: Vec<&str> = KEYS
        .split_whitespace()
        .chain(["PageDown", "Space", "N", "E", "D", "w"].repeat(2))
        .filter(|key| *key != "/")
        .collect();
    ["default-frame", "changing-top-row", "second-highest", "skew"].par_iter().enumerate().for_each(|(seed, id)| {
        let home = tempfile::tempdir().unwrap();
        let setting = Setting { home: Some(home.path().to_owned()), ..Setting::default() };
        let (mut random, mut screen) =
            (fastrand::Rng::with_seed(seed as u64), Screen::new(Start::Present(Some(id)), setting));
        for _ in 0..EVENTS {
            let (width, height) = screen.size;
            match random.u8(..20) {
                0 => screen.resize(random.u16(48..170), random.u16(17..40)),
                1 => screen.mouse(MouseEventKind::Down(MouseButton::Left), random.u16(..width), random.u16(1..height)),
                _ if screen.has("Demos for a room") => screen.press("Enter"),
                _ => screen.press(random.choice(&keys).unwrap()),
            };
        }
        screen.resize(80, 24).press("Esc Esc Esc Esc Esc Esc").shows("Demos for a room");
    });
}
