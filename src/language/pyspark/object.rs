//! The values of a running program.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bigdecimal::{BigDecimal, Zero};
use chrono::{NaiveDate, NaiveDateTime};
use indexmap::IndexMap;
use itertools::Itertools;

use super::api::{Column, Grouped, Row, Udf};
use super::exception::misuse;
use super::interpreter::{Function, Instance, Iter, Partial};
use super::limits;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::Plan;
use crate::plan::syntax::{Files, WindowTerm};
use crate::value::{Field, Type, Value};

#[derive(Clone)]
pub(crate) enum Object {
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Decimal(Arc<BigDecimal>),
    Str(Arc<Text>),
    Date(NaiveDate),
    DateTime(NaiveDateTime),
    /// In microseconds.
    TimeDelta(i64),
    List(Shared<Vec<Object>>),
    Tuple(Arc<[Object]>),
    Dict(Shared<Dict>),
    Set(Shared<IndexMap<Value, Object>>),
    /// Start, stop and step.
    Range(i64, i64, i64),
    /// What `keys()`, `values()` or `items()` gave. It follows each change to its dict.
    View(DictView, Shared<Dict>),
    /// A generator, or what `zip` and its kin give. Only the machine can read its items.
    Iterator(Iter),
    Function(Arc<Function>),
    Method(Arc<Method>),
    Partial(Arc<Partial>),
    Instance(Arc<Instance>),
    /// A module, a class, a function or a stateless object of Python or PySpark, by its path: `math.sqrt`.
    Native(Arc<str>),
    Exception(Diagnostic),
    /// In a variable that skipped code would have set: the error for reading it.
    Skipped(Diagnostic),
    Row(Arc<Row>),
    Column(Arc<Column>),
    Window(Arc<WindowTerm>),
    Frame(Plan),
    Facet(Facet, Plan),
    Reader(Shared<Files>),
    Grouped(Arc<Grouped>),
    Rdd(Arc<[Object]>),
    Udf(Arc<Udf>),
    /// Any data type but `StructType`, which `add` changes in place and so is a `Schema`.
    Type(Type),
    Field(Arc<Field>),
    Schema(Shared<Vec<Field>>),
}

/// Each entry's key and value, under the key's hashable form.
pub(crate) type Dict = IndexMap<Value, (Object, Object)>;

#[derive(Clone, Copy)]
pub(crate) enum DictView {
    Keys,
    Values,
    Items,
}

impl DictView {
    pub(crate) fn item(self, (key, value): (Object, Object)) -> Object {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Items => Object::tuple([key, value]),
        }
    }
}

/// A string, and the literal that it came from if there is one.
pub(crate) struct Text {
    pub value: String,
    pub origin: Span,
}

/// `df.show`, not yet called.
pub(crate) struct Method {
    pub receiver: Object,
    pub name: String,
}

/// A side of a DataFrame that has methods of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Facet {
    Na,
    Stat,
    /// `df.write`, with its mode.
    Writer(&'static str),
    Pandas,
}

/// A value that several variables can name and change. A lock is never held while other objects are visited.
#[derive(Default)]
pub(crate) struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(value)))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl<T: Clone> Shared<T> {
    pub(crate) fn get(&self) -> T {
        self.lock().clone()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl Object {
    pub(crate) fn text(value: impl Into<String>) -> Self {
        Self::Str(Arc::new(Text { value: value.into(), origin: Span::default() }))
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::Int(count as i128)
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Shared::new(items.into_iter().collect()))
    }

    pub(crate) fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    pub(crate) fn iterator(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Iterator(Iter::over(items))
    }

    /// Of equal keys, such as 1 and 1.0, the first stays, with the last value.
    pub(crate) fn dict(pairs: impl IntoIterator<Item = (Self, Self)>) -> Result<Self> {
        let mut entries = Dict::new();
        for (key, value) in pairs {
            entries.entry(key.key()?).or_insert((key, Self::None)).1 = value;
        }
        Ok(Self::Dict(Shared::new(entries)))
    }

    pub(crate) fn set(items: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut set = IndexMap::new();
        for item in items {
            set.entry(item.key()?).or_insert(item);
        }
        Ok(Self::Set(Shared::new(set)))
    }

    pub(crate) fn native(path: &str) -> Self {
        Self::Native(path.into())
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(&text.value) } else { None }
    }

    /// A bool is an int too.
    pub(crate) fn as_int(&self) -> Option<i128> {
        match self {
            Self::Bool(truth) => Some((*truth).into()),
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    pub(crate) fn plan(&self) -> Option<&Plan> {
        if let Self::Frame(plan) = self { Some(plan) } else { None }
    }

    pub(crate) fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// The path of the object's class.
    pub(crate) fn class(&self) -> String {
        let module = match self {
            Self::Decimal(_) => "decimal",
            Self::Date(_) | Self::DateTime(_) | Self::TimeDelta(_) => "datetime",
            Self::Row(_) | Self::Column(_) | Self::Window(_) | Self::Frame(_) | Self::Grouped(_) => "pyspark.sql",
            Self::Type(_) | Self::Field(_) | Self::Schema(_) => "pyspark.sql.types",
            _ => "builtins",
        };
        format!("{module}.{}", self.type_name())
    }

    pub(crate) fn type_name(&self) -> &str {
        match self {
            Self::None | Self::Skipped(_) => "NoneType",
            Self::Instance(instance) => &instance.name,
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Decimal(_) => "Decimal",
            Self::Str(_) => "str",
            Self::Date(_) => "date",
            Self::DateTime(_) => "datetime",
            Self::TimeDelta(_) => "timedelta",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(_) => "dict",
            Self::Set(_) => "set",
            Self::Range(..) => "range",
            Self::View(DictView::Keys, _) => "dict_keys",
            Self::View(DictView::Values, _) => "dict_values",
            Self::View(DictView::Items, _) => "dict_items",
            Self::Iterator(iterator) => iterator.name,
            Self::Function(_) | Self::Native(_) | Self::Udf(_) | Self::Partial(_) => "function",
            Self::Method(_) => "method",
            Self::Exception(error) => super::exception::kind(error).name(),
            Self::Row(_) => "Row",
            Self::Column(_) => "Column",
            Self::Window(_) => "WindowSpec",
            Self::Frame(_) => "DataFrame",
            Self::Facet(Facet::Na, _) => "DataFrameNaFunctions",
            Self::Facet(Facet::Stat, _) => "DataFrameStatFunctions",
            Self::Facet(Facet::Writer(_), _) => "DataFrameWriter",
            Self::Facet(Facet::Pandas, _) => "pandas.DataFrame",
            Self::Reader(_) => "DataFrameReader",
            Self::Grouped(_) => "GroupedData",
            Self::Rdd(_) => "RDD",
            Self::Type(ty) => super::api::types::class_name(ty),
            Self::Field(_) => "StructField",
            Self::Schema(_) => "StructType",
        }
    }

    /// What `len` gives.
    pub(crate) fn len(&self) -> Option<usize> {
        Some(match self {
            Self::Str(text) => text.value.chars().count(),
            Self::List(items) => items.lock().len(),
            Self::Tuple(items) => items.len(),
            Self::Dict(entries) | Self::View(_, entries) => entries.lock().len(),
            Self::Set(items) => items.lock().len(),
            Self::Range(start, stop, step) => {
                let distance = (i128::from(*stop) - i128::from(*start)) * i128::from(step.signum());
                (distance.max(0) as u128).div_ceil(step.unsigned_abs().into()) as usize
            }
            Self::Row(row) => row.values.len(),
            Self::Schema(fields) => fields.lock().len(),
            _ => return None,
        })
    }

    /// What it costs to make this object, in steps. This bounds memory, and how deep values can nest.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Str(text) => text.value.len() / 16,
            Self::Range(..) => 0,
            Self::Iterator(_) | Self::View(..) => 64,
            Self::Rdd(items) => 32 + items.len(),
            Self::Dict(_) | Self::Set(_) => 32 + 4 * self.len().unwrap_or(0),
            Self::Column(_) | Self::Window(_) | Self::Function(_) | Self::Partial(_) | Self::Decimal(_) => 64,
            Self::Method(_) => 8,
            Self::Frame(plan) => 200 + 4 * plan.columns.len(),
            _ => self.len().map_or(0, |len| 32 + len),
        }
    }

    pub(crate) fn truth(&self) -> Result<bool> {
        Ok(match self {
            Self::None => false,
            Self::Decimal(number) => !number.is_zero(),
            Self::TimeDelta(micros) => *micros != 0,
            Self::Str(text) => !text.value.is_empty(),
            Self::Column(_) => return Err(super::api::column::not_a_bool()),
            _ => self.as_float().map_or_else(|| self.len() != Some(0), |number| number != 0.0),
        })
    }

    /// What a `for` loop over the object visits.
    pub(crate) fn items(&self) -> Result<Vec<Self>> {
        limits::ITEMS.check(self.len().unwrap_or(0))?;
        Ok(match self {
            Self::Str(text) => text.value.chars().map(Self::text).collect(),
            Self::List(items) => items.get(),
            Self::Tuple(items) => items.to_vec(),
            Self::View(view, entries) => entries.get().into_values().map(|entry| view.item(entry)).collect(),
            Self::Dict(entries) => entries.lock().values().map(|(key, _)| key.clone()).collect(),
            Self::Set(items) => {
                // Python promises no order, but shows small integers in theirs.
                items.get().into_values().sorted_by_key(Self::as_int).collect()
            }
            Self::Range(start, _, step) => (0..self.len().unwrap_or(0) as i128)
                .map(|at| Self::Int(i128::from(*start) + at * i128::from(*step)))
                .collect(),
            Self::Iterator(iterator) => {
                let error = Diagnostic::unsupported(format!("this use of a {}", iterator.name));
                return Err(error.help("put list(...) around it"));
            }
            Self::Row(row) => row.values.clone(),
            Self::Schema(fields) => fields.get().into_iter().map(|field| Self::Field(field.into())).collect(),
            Self::Frame(plan) => (0..plan.columns.len()).map(|at| Column::at(plan, at, &plan.span).into()).collect(),
            Self::Column(_) => return Err(super::api::column::not_iterable()),
            _ => return Err(misuse(self, format!("'{}' object is not iterable", self.type_name()))),
        })
    }

    /// The keys and values of a dict.
    pub(crate) fn pairs(&self) -> Option<Vec<(Self, Self)>> {
        if let Self::Dict(entries) = self { Some(entries.lock().values().cloned().collect()) } else { None }
    }
}
