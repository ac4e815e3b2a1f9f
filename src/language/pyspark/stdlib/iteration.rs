//! The built-ins that go through the items of something, and `itertools`.

use itertools::Itertools;
use ruff_python_ast::Operator;

use crate::diagnostic::exception::ExceptionKind::StopIteration;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::Object;
use crate::language::pyspark::arguments::{Arg, Args, flag};
use crate::language::pyspark::exception::raise;
use crate::language::pyspark::interpreter::{Iter, Machine, State};

fn lazy(name: &'static str, state: State) -> Object {
    Object::Iterator(Iter::new(name, state))
}

impl Machine<'_> {
    pub(super) fn iteration(&mut self, mut args: Args) -> Result<Object> {
        Ok(match args.name.clone().as_str() {
            "iter" if args.positional.len() < 2 => Object::Iterator(self.iterate(&args.one("iterable")?)?),
            "reversed" => reversed(&args.one("sequence")?)?,
            name @ ("any" | "all") => {
                let (items, decisive) = (self.iterate(&args.one("iterable")?)?, name == "any");
                while let Some(item) = self.advance(&items)? {
                    if item.truth()? == decisive {
                        return Ok(Object::Bool(decisive));
                    }
                }
                Object::Bool(!decisive)
            }
            "next" => {
                let ([source], [_]) = args.bind(["iterator"], ["default"])?;
                let Object::Iterator(items) = &source.object else { return Err(source.wrong("an iterator")) };
                let default = args.positional.get(1).map(|default| default.object.clone());
                let item = self.advance(items)?.or(default);
                item.ok_or_else(|| raise(StopIteration, "").help("there is no next item"))?
            }
            "sum" => {
                let ([source], [start]) = args.bind(["iterable"], ["start"])?;
                if let Some(text) = start.as_ref().filter(|start| start.text().is_ok()) {
                    return Err(text.wrong("a number or a list").help("for text, write \"\".join(...)"));
                }
                let (items, mut total) = (self.iterate(&source)?, start.unwrap_or_else(|| source.part(Object::Int(0))));
                while let Some(item) = self.advance(&items)? {
                    total.object = self.binary(Operator::Add, &total, &source.part(item), &args.whole)?;
                }
                total.object
            }
            "enumerate" => {
                let ([items], [start]) = args.bind(["iterable"], ["start"])?;
                let numbers = items.part(Object::Range(start.map_or(Ok(0), |start| start.int())?, i64::MAX, 1));
                lazy("enumerate", State::Zip { sources: self.iterators(&[numbers, items])?, strict: false })
            }
            "zip" => {
                let strict = flag(args.keyword("strict"))?;
                lazy("zip", State::Zip { sources: self.iterators(args.all()?)?, strict })
            }
            "map" if args.positional.len() > 1 => {
                let (function, sources) = (args.positional[0].object.clone(), self.iterators(&args.all()?[1..])?);
                lazy("map", State::Map { function, sources, call: args.passing([]) })
            }
            "filter" => {
                let [test, items] = args.two("function", "iterable")?;
                let source = self.iterate(&items)?;
                lazy("filter", State::Filter { test: test.object, source, call: args.passing([]) })
            }
            name => return Err(Diagnostic::unsupported(format!("this use of the built-in `{name}`"))),
        })
    }

    pub(super) fn itertools(&mut self, args: &Args) -> Result<Object> {
        Ok(match args.name.as_str() {
            "chain" => {
                let sources = Iter::over(args.all()?.iter().map(|source| source.object.clone()));
                lazy("chain", State::Chain { sources, current: None })
            }
            "from_iterable" => {
                lazy("chain", State::Chain { sources: self.iterate(&args.one("iterable")?)?, current: None })
            }
            "pairwise" => {
                lazy("pairwise", State::Pairwise { source: self.iterate(&args.one("iterable")?)?, last: None })
            }
            "accumulate" if args.keywords.iter().all(|(keyword, _)| keyword != "initial") => {
                let ([items], [function]) = args.bind(["iterable"], ["func"])?;
                let function = function.map_or(Object::native("operator.add"), |function| function.object);
                let source = self.iterate(&items)?;
                lazy("accumulate", State::Accumulate { function, source, total: None, call: args.passing([]) })
            }
            // These two read all their input at once in Python too.
            "product" if args.keywords.is_empty() => {
                let read = |source| self.drain(source).and_then(|items| self.spend(items.len()).map(|()| items));
                let lists: Vec<Vec<Object>> = args.all()?.iter().map(read).try_collect()?;
                self.tuples(lists.iter().map(|list| list.iter().cloned()).multi_cartesian_product())?
            }
            "combinations" => {
                let [items, size] = args.two("iterable", "r")?;
                let items = self.drain(&items)?;
                let size = size.size()?.min(items.len() + 1);
                self.tuples(items.into_iter().combinations(size))?
            }
            _ => return Err(args.unsupported("itertools")),
        })
    }

    fn iterators(&mut self, sources: &[Arg]) -> Result<Vec<Iter>> {
        sources.iter().map(|source| self.iterate(source)).collect()
    }

    fn tuples(&mut self, rows: impl IntoIterator<Item = Vec<Object>>) -> Result<Object> {
        let tuples = rows.into_iter().map(|row| self.spend(4 + row.len()).map(|()| Object::tuple(row)));
        tuples.collect::<Result<Vec<_>>>().map(Object::iterator)
    }
}

fn reversed(sequence: &Arg) -> Result<Object> {
    let of = sequence.object.clone();
    Ok(match &of {
        Object::Set(_) | Object::Iterator(_) => {
            return Err(sequence.wrong("a sequence").help("put list(...) around it"));
        }
        Object::List(_) => {
            let next = of.len().unwrap_or(0) as i64 - 1;
            lazy("reversed", State::Sequence { of, next, step: -1 })
        }
        Object::Dict(entries) | Object::View(_, entries) => {
            let keys = Object::Dict(entries.clone()).items()?;
            lazy("reversed", State::Keyed { of, len: keys.len(), keys: Iter::over(keys.into_iter().rev()) })
        }
        _ => Object::iterator(sequence.objects()?.into_iter().rev()),
    })
}
