//! Iterators. Each item is worked out when it is asked for, and only once.

use std::sync::Arc;

use ruff_python_ast as ast;

use super::{Locals, Machine, Scope};
use crate::diagnostic::exception::ExceptionKind::{RuntimeError, StopIteration};
use crate::diagnostic::{Result, Span};
use crate::language::pyspark::exception::{raise, value_error};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::stdlib::subscript;
use crate::language::pyspark::{Arg, Args, limits};

#[derive(Clone)]
pub(crate) struct Iter {
    /// The name of its class, such as `zip`.
    pub name: &'static str,
    /// None while it works out an item.
    pub(super) state: Shared<Option<State>>,
}

#[derive(Clone)]
pub(crate) enum State {
    Done,
    /// Goes by position, and so sees what is added to a list or taken from it.
    Sequence {
        of: Object,
        next: i64,
        step: i64,
    },
    /// Goes over a dict, one of its views or a set, whose size must stay `len`.
    Keyed {
        of: Object,
        len: usize,
        keys: Iter,
    },
    Generator(Generator),
    Map {
        function: Object,
        sources: Vec<Iter>,
        call: Args,
    },
    Filter {
        test: Object,
        source: Iter,
        call: Args,
    },
    Zip {
        sources: Vec<Iter>,
        strict: bool,
    },
    Chain {
        sources: Iter,
        current: Option<Iter>,
    },
    Pairwise {
        source: Iter,
        last: Option<Object>,
    },
    Accumulate {
        function: Object,
        source: Iter,
        total: Option<Object>,
        call: Args,
    },
}

#[derive(Clone)]
pub(crate) struct Generator {
    syntax: Arc<ast::ExprGenerator>,
    source: Span,
    pub(super) scope: Arc<Scope>,
    /// One for each `for` that has begun, outermost first.
    pub(super) loops: Vec<Iter>,
}

impl Iter {
    pub(crate) fn new(name: &'static str, state: State) -> Self {
        Self { name, state: Shared::new(Some(state)) }
    }

    pub(crate) fn over(items: impl IntoIterator<Item = Object>) -> Self {
        Self::new("iterator", State::Sequence { of: Object::tuple(items), next: 0, step: 1 })
    }

    pub(crate) fn address(&self) -> usize {
        self.state.address()
    }
}

impl Machine<'_> {
    /// `iter(source)`.
    pub(crate) fn iterate(&mut self, source: &Arg) -> Result<Iter> {
        let of = source.object.clone();
        let items = match &of {
            Object::Iterator(iterator) => return Ok(iterator.clone()),
            Object::List(_) | Object::Tuple(_) | Object::Range(..) => {
                return Ok(Iter::new("iterator", State::Sequence { of, next: 0, step: 1 }));
            }
            Object::Dict(entries) | Object::View(_, entries) => Object::Dict(entries.clone()).items()?,
            _ => source.objects()?,
        };
        let (len, keys) = (items.len(), Iter::over(items));
        self.spend(len / 8)?;
        let is_keyed = matches!(of, Object::Dict(_) | Object::View(..) | Object::Set(_));
        Ok(if is_keyed { Iter::new("iterator", State::Keyed { of, len, keys }) } else { keys })
    }

    /// All the items of `source`, which uses an iterator up.
    pub(crate) fn drain(&mut self, source: &Arg) -> Result<Vec<Object>> {
        let Object::Iterator(iterator) = &source.object else { return source.objects() };
        let mut items = Vec::new();
        while let Some(item) = self.advance(iterator)? {
            items.push(item);
            limits::ITEMS.check(items.len())?;
        }
        Ok(items)
    }

    /// Puts a list in place of an iterator, for code that reads all its items and cannot run the program.
    pub(crate) fn materialize(&mut self, arg: &mut Arg) -> Result<()> {
        if matches!(arg.object, Object::Iterator(_)) {
            arg.object = Object::list(self.drain(arg)?);
        }
        Ok(())
    }

    /// `next(iterator, None)`.
    pub(crate) fn advance(&mut self, iterator: &Iter) -> Result<Option<Object>> {
        self.host.check_cancelled()?;
        let mut state = iterator.state.lock().take().ok_or_else(|| {
            value_error(format!("{} already executing", iterator.name)).help("it cannot read its own items")
        })?;
        let item = self.nested(|machine| machine.step(&mut state));
        let is_generator = matches!(state, State::Generator(_));
        let is_over = item.as_ref().map_or(is_generator, Option::is_none);
        *iterator.state.lock() = Some(if is_over { State::Done } else { state });
        match item {
            Err(error) if error.exception != Some(StopIteration) => Err(error),
            Err(error) if is_generator => {
                Err(raise(RuntimeError, "generator raised StopIteration").at(&error.span).help("give next() a default"))
            }
            Err(_) => Ok(None),
            item => item,
        }
    }

    fn step(&mut self, state: &mut State) -> Result<Option<Object>> {
        match state {
            State::Done => Ok(None),
            State::Sequence { of, next, step } => {
                if !usize::try_from(*next).is_ok_and(|at| Some(at) < of.len()) {
                    return Ok(None);
                }
                let index = Arg::new(Object::Int((*next).into()), &Span::default());
                *next += *step;
                subscript::load(of, &index).map(Some)
            }
            State::Keyed { of, len, keys } => {
                let changed = || {
                    raise(RuntimeError, format!("{} changed size during iteration", of.type_name()))
                        .help("loop over a copy: put list(...) around it")
                };
                match (self.advance(keys)?, &*of) {
                    _ if of.len() != Some(*len) => Err(changed()),
                    (Some(key), Object::View(view, entries)) => {
                        let hashed = key.key()?;
                        let entry = entries.lock().get(&hashed).cloned();
                        entry.map(|entry| Some(view.item(entry))).ok_or_else(changed)
                    }
                    (key, _) => Ok(key),
                }
            }
            State::Generator(Generator { syntax, source, scope, loops }) => {
                self.within(scope.clone(), source.clone(), |machine| {
                    machine.next_binding(&syntax.generators, loops)?.then(|| machine.eval(&syntax.elt)).transpose()
                })
            }
            State::Map { function, sources, call } => {
                self.one_of_each(sources, false)?.map(|row| self.call(function, call.passing(row))).transpose()
            }
            State::Filter { test, source, call } => {
                while let Some(item) = self.advance(source)? {
                    let verdict =
                        if test.is_none() { item.clone() } else { self.call(test, call.passing([item.clone()]))? };
                    if verdict.truth()? {
                        return Ok(Some(item));
                    }
                }
                Ok(None)
            }
            State::Zip { sources, strict } => {
                self.spend(4)?;
                Ok(self.one_of_each(sources, *strict)?.map(Object::tuple))
            }
            State::Chain { sources, current } => loop {
                if let Some(current) = current
                    && let Some(item) = self.advance(current)?
                {
                    return Ok(Some(item));
                }
                let Some(next) = self.advance(sources)? else { return Ok(None) };
                *current = Some(self.iterate(&Arg::new(next, &Span::default()))?);
            },
            State::Pairwise { source, last } => {
                while let Some(item) = self.advance(source)? {
                    if let Some(before) = last.replace(item.clone()) {
                        return self.spend(4).map(|()| Some(Object::tuple([before, item])));
                    }
                }
                Ok(None)
            }
            State::Accumulate { function, source, total, call } => {
                let Some(item) = self.advance(source)? else { return Ok(None) };
                *total = Some(match total {
                    Some(so_far) => self.call(function, call.passing([so_far.clone(), item]))?,
                    None => item,
                });
                Ok(total.clone())
            }
        }
    }

    /// The next item of each source. If they are `strict`, all must end together.
    fn one_of_each(&mut self, sources: &[Iter], strict: bool) -> Result<Option<Vec<Object>>> {
        let (mut row, mut ended) = (Vec::new(), false);
        for source in sources {
            match self.advance(source)? {
                Some(item) => row.push(item),
                None if strict => ended = true,
                None => return Ok(None),
            }
            if ended && !row.is_empty() {
                return Err(value_error("the arguments of zip() differ in length").help("remove strict=True"));
            }
        }
        Ok((!row.is_empty()).then_some(row))
    }

    pub(super) fn generator(&mut self, syntax: &ast::ExprGenerator) -> Result<Object> {
        self.spend(syntax.range.len().to_usize())?;
        let (scope, loops) = self.begin(&syntax.generators)?;
        let generator = Generator { syntax: Arc::new(syntax.clone()), source: self.source.clone(), scope, loops };
        Ok(Object::Iterator(Iter::new("generator", State::Generator(generator))))
    }

    pub(super) fn comprehension<T>(
        &mut self,
        clauses: &[ast::Comprehension],
        mut element: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (scope, mut loops) = self.begin(clauses)?;
        self.within(scope, self.source.clone(), |machine| {
            let mut results = Vec::new();
            while machine.next_binding(clauses, &mut loops)? {
                results.push(element(machine)?);
                limits::ITEMS.check(results.len())?;
            }
            Ok(results)
        })
    }

    /// The first loop's source is evaluated at once and outside, so that `[c for c in c]` reads the outer `c`.
    fn begin(&mut self, clauses: &[ast::Comprehension]) -> Result<(Arc<Scope>, Vec<Iter>)> {
        let first = clauses.first().map(|first| self.loop_over(&first.iter)).transpose()?;
        let locals = Arc::new(Locals::of_targets(clauses.iter().map(|clause| &clause.target)));
        let scope = Scope { variables: Shared::new(Default::default()), locals, parent: self.enclosing() };
        Ok((Arc::new(scope), Vec::from_iter(first)))
    }

    pub(super) fn loop_over(&mut self, source: &ast::Expr) -> Result<Iter> {
        let source = self.arg(source)?;
        self.note_set_order(&source.object);
        self.iterate(&source)
    }

    /// Gives the loop variables their next values that pass each `if`. False once there are no more.
    fn next_binding(&mut self, clauses: &[ast::Comprehension], loops: &mut Vec<Iter>) -> Result<bool> {
        'items: while let Some(innermost) = loops.last() {
            let Some(item) = self.advance(innermost)? else {
                loops.pop();
                continue;
            };
            let clause = &clauses[loops.len() - 1];
            self.assign(&clause.target, item)?;
            for condition in &clause.ifs {
                if !self.test(condition)? {
                    continue 'items;
                }
            }
            match clauses.get(loops.len()) {
                Some(inner) => loops.push(self.loop_over(&inner.iter)?),
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Says so where the program can see the order of a set. That of text differs from one run of Python to the next.
    pub(crate) fn note_set_order(&mut self, object: &Object) {
        if matches!(object, Object::Set(_)) && object.len() > Some(1) {
            let note = "a set has no order, so Python may give its items in another one: use sorted(...) to fix one";
            self.note_once(note);
        }
    }
}
