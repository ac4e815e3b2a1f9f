//! The arguments of a call, each with the text that gave it.

use super::exception::{misuse, type_error, value_error};
use super::object::Object;
use crate::diagnostic::{Diagnostic, Result, Span, plural};
use crate::plan::Plan;

/// An object, and the expression that gave it.
#[derive(Clone)]
pub(crate) struct Arg {
    pub object: Object,
    pub span: Span,
}

#[derive(Clone, Default)]
pub(crate) struct Args {
    /// The function or method that is called.
    pub name: String,
    pub positional: Vec<Arg>,
    pub keywords: Vec<(String, Arg)>,
    /// From the name to the closing parenthesis.
    pub span: Span,
    /// The same, with all that stands before the name: `F.sum("x").over(w)`.
    pub whole: Span,
}

impl Arg {
    /// A string keeps the place of its literal, wherever it has been since.
    pub(crate) fn new(object: Object, span: &Span) -> Self {
        let span = match &object {
            Object::Str(text) if text.origin.is_known() => &text.origin,
            _ => span,
        };
        Self { span: span.clone(), object }
    }

    /// An object that came out of this one.
    pub(crate) fn part(&self, object: Object) -> Self {
        Self::new(object, &self.span)
    }

    /// The error for an argument that is not `wanted`, as in "a string".
    pub(crate) fn wrong(&self, wanted: &str) -> Diagnostic {
        misuse(&self.object, format!("this must be {wanted}, not {}", self.object.type_name())).at(&self.span)
    }

    pub(crate) fn text(&self) -> Result<&str> {
        self.object.as_text().ok_or_else(|| self.wrong("a string"))
    }

    pub(crate) fn int(&self) -> Result<i64> {
        let number = self.object.as_int().ok_or_else(|| self.wrong("an int"))?;
        number.try_into().map_err(|_| value_error(format!("{number} does not fit in 64 bits")).at(&self.span))
    }

    pub(crate) fn size(&self) -> Result<usize> {
        self.int()?.try_into().map_err(|_| value_error("this cannot be negative").at(&self.span))
    }

    pub(crate) fn float(&self) -> Result<f64> {
        match &self.object {
            Object::Decimal(number) => Ok(number.to_string().parse().unwrap_or(f64::NAN)),
            other => other.as_float().ok_or_else(|| self.wrong("a number")),
        }
    }

    pub(crate) fn plan(&self) -> Result<&Plan> {
        self.object.plan().ok_or_else(|| self.wrong("a DataFrame"))
    }

    pub(crate) fn items(&self) -> Result<Vec<Self>> {
        Ok(self.objects()?.into_iter().map(|item| self.part(item)).collect())
    }

    pub(crate) fn objects(&self) -> Result<Vec<Object>> {
        self.object.items().map_err(|error| error.at(&self.span))
    }

    pub(crate) fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        let pairs = self.object.pairs().ok_or_else(|| self.wrong("a dict"))?;
        Ok(pairs.into_iter().map(|(key, value)| (self.part(key), self.part(value))).collect())
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self.object, Object::List(_) | Object::Tuple(_) | Object::Set(_))
    }

    /// The items of a list, or else the argument alone.
    pub(crate) fn one_or_many(&self) -> Result<Vec<Self>> {
        if self.is_collection() { self.items() } else { Ok(vec![self.clone()]) }
    }
}

/// The truth of an optional argument.
pub(crate) fn flag(arg: Option<Arg>) -> Result<bool> {
    arg.map_or(Ok(false), |arg| arg.object.truth())
}

impl Args {
    /// No arguments, for a call that the program makes at `span` without writing it out.
    pub(crate) fn at(span: &Span) -> Self {
        Self { span: span.clone(), whole: span.clone(), ..Self::default() }
    }

    /// The arguments of a call that this one makes in turn.
    pub(crate) fn passing(&self, objects: impl IntoIterator<Item = Object>) -> Self {
        let positional = objects.into_iter().map(|object| Arg::new(object, &self.span)).collect();
        Self { positional, span: self.span.clone(), whole: self.whole.clone(), ..Self::default() }
    }

    /// The argument for each of `names`, given by position or by keyword.
    pub(crate) fn slots(&self, names: &[&str]) -> Result<Vec<Option<Arg>>> {
        let usage = || format!("write {}({})", self.name, names.join(", "));
        if let Some(extra) = self.positional.get(names.len()) {
            let (most, given) = (plural(names.len(), "argument"), self.positional.len());
            let error = type_error(format!("{}() takes at most {most}, not {given}", self.name));
            return Err(error.at(&extra.span).help(usage()));
        }
        let mut slots: Vec<Option<Arg>> = (0..names.len()).map(|at| self.positional.get(at).cloned()).collect();
        for (keyword, arg) in &self.keywords {
            let at = names.iter().position(|name| name == keyword).ok_or_else(|| {
                self.unexpected(keyword).at(&arg.span).suggest(keyword, "parameters", names.iter().copied())
            })?;
            if slots[at].replace(arg.clone()).is_some() {
                let error = type_error(format!("{}() got multiple values for argument '{keyword}'", self.name));
                return Err(error.at(&arg.span).help(usage()));
            }
        }
        Ok(slots)
    }

    /// Matches the arguments to parameters. Giving `None` for an optional one is the same as leaving it out.
    pub(crate) fn bind<const R: usize, const O: usize>(
        &self,
        required: [&str; R],
        optional: [&str; O],
    ) -> Result<([Arg; R], [Option<Arg>; O])> {
        let mut slots = self.slots(&[&required[..], &optional[..]].concat())?;
        let optional = std::array::from_fn(|at| slots[R + at].take().filter(|arg| !arg.object.is_none()));
        let given: Vec<Arg> = slots.into_iter().map_while(|slot| slot).collect();
        let required = <[Arg; R]>::try_from(given).map_err(|given| self.missing(required[given.len()]))?;
        Ok((required, optional))
    }

    pub(crate) fn none(&self) -> Result<()> {
        self.slots(&[]).map(drop)
    }

    pub(crate) fn one(&self, name: &str) -> Result<Arg> {
        self.bind([name], []).map(|([arg], [])| arg)
    }

    pub(crate) fn two(&self, first: &str, second: &str) -> Result<[Arg; 2]> {
        self.bind([first, second], []).map(|(args, [])| args)
    }

    pub(crate) fn optional(&self, name: &str) -> Result<Option<Arg>> {
        self.bind([], [name]).map(|([], [arg])| arg)
    }

    /// Takes out a keyword-only argument.
    pub(crate) fn keyword(&mut self, name: &str) -> Option<Arg> {
        let at = self.keywords.iter().position(|(keyword, _)| keyword == name)?;
        Some(self.keywords.remove(at).1)
    }

    /// The arguments for `*args`.
    pub(crate) fn all(&self) -> Result<&[Arg]> {
        let Some((keyword, arg)) = self.keywords.first() else { return Ok(&self.positional) };
        Err(self.unexpected(keyword).at(&arg.span))
    }

    /// The arguments for the `*cols` of a DataFrame's method, which may also be given as one list or tuple.
    pub(crate) fn spread(&self) -> Result<Vec<Arg>> {
        self.spread_if(|only| matches!(only, Object::List(_) | Object::Tuple(_)))
    }

    /// The same for `isin` and the functions, which take a set in place of a tuple.
    pub(crate) fn spread_list_or_set(&self) -> Result<Vec<Arg>> {
        self.spread_if(|only| matches!(only, Object::List(_) | Object::Set(_)))
    }

    /// The arguments, or the items of the only one if it is of the right kind.
    pub(crate) fn spread_if(&self, is_right: fn(&Object) -> bool) -> Result<Vec<Arg>> {
        match self.all()? {
            [only] if is_right(&only.object) => only.items(),
            all => Ok(all.to_vec()),
        }
    }

    pub(crate) fn missing(&self, parameter: &str) -> Diagnostic {
        type_error(format!("{}() is missing its argument '{parameter}'", self.name))
            .help(format!("give a value for `{parameter}`"))
    }

    fn unexpected(&self, keyword: &str) -> Diagnostic {
        type_error(format!("{}() got an unexpected keyword argument '{keyword}'", self.name))
    }

    /// The error for a method of `owner` that is real, but that framewalk lacks.
    pub(crate) fn unsupported(&self, owner: &str) -> Diagnostic {
        Diagnostic::unsupported(format!("`{owner}.{}`", self.name))
    }
}
