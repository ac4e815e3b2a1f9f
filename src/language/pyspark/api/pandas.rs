//! The one use of pandas that notebooks on windows lean on: a small table that is typed in, for `createDataFrame`.

use itertools::Itertools;

use super::no_pandas;
use crate::diagnostic::Result;
use crate::language::pyspark::arguments::Args;
use crate::language::pyspark::object::Facet;
use crate::language::pyspark::{Arg, Machine, Object};
use crate::plan::syntax::Files;
use crate::plan::{Op, Plan};
use crate::value::{Type, Value};

impl Machine<'_> {
    /// `pd.DataFrame({"a": [1, 2]})` or `pd.DataFrame(rows, columns=["a"])`.
    pub(crate) fn pandas_frame(&mut self, args: &Args) -> Result<Object> {
        let ([data], [names]) = args.bind(["data"], ["columns"]).map_err(|_| no_pandas())?;
        let cells = |list: &Object| {
            matches!(list, Object::List(_) | Object::Tuple(_) | Object::Range(..)).then(|| list.items().ok())?
        };
        let (rows, names) = match (data.object.pairs(), names) {
            (Some(pairs), None) => {
                let columns: Vec<_> =
                    pairs.iter().map(|(_, list)| cells(list)).collect::<Option<_>>().ok_or_else(no_pandas)?;
                let height = columns.iter().map(Vec::len).all_equal_value().map_err(|_| no_pandas())?;
                let rows = (0..height).map(|row| Object::tuple(columns.iter().map(|column| column[row].clone())));
                (data.part(Object::list(rows)), data.part(Object::list(pairs.into_iter().map(|(name, _)| name))))
            }
            (None, Some(names)) => (data, names),
            _ => return Err(no_pandas()),
        };
        match self.create(&rows, Some(names), &args.span).and_then(|made| self.frame_or_given(made, &args.span)) {
            Ok(Object::Frame(plan)) if plan.reads(self.host.given()) => Ok(Object::Facet(Facet::Pandas, plan)),
            Ok(Object::Frame(plan)) if is_the_same_in_pandas(&plan) => Ok(Object::Facet(Facet::Pandas, plan)),
            _ => Err(no_pandas()),
        }
    }

    /// `pd.read_csv`, which only a submission may use, for one of the task's tables.
    pub(crate) fn pandas_file(&mut self, args: &Args) -> Result<Object> {
        let path = args.positional.first().and_then(|path| path.object.as_text()).ok_or_else(no_pandas)?;
        let files = Files { paths: vec![path.to_owned()], ..Files::default() };
        self.given_for(&files, &args.span)?.map(|plan| Object::Facet(Facet::Pandas, plan)).ok_or_else(no_pandas)
    }
}

/// `createDataFrame` of a pandas DataFrame.
pub(super) fn to_spark(plan: &Plan, schema: Option<&Arg>, given: &[String]) -> Result<Object> {
    if plan.reads(given) {
        return Ok(Object::Frame(plan.clone()));
    }
    let fresh = plan.renumbered(|_| true);
    (schema.is_none() && is_the_same_in_pandas(plan)).then_some(Object::Frame(fresh)).ok_or_else(no_pandas)
}

/// pandas has its own rules for missing values, and for most types.
fn is_the_same_in_pandas(plan: &Plan) -> bool {
    let Op::Scan(stored) = &plan.op else { return false };
    let is_plain = |ty: &Type| matches!(ty, Type::BigInt | Type::Double | Type::String | Type::Boolean | Type::Date);
    let is_missing = |value: Value| value.is_null() || matches!(value, Value::Double(number) if number.is_nan());
    let has_all = || stored.whole().is_ok_and(|table| !table.rows().flatten().any(is_missing));
    !stored.is_file() && plan.columns.iter().all(|column| is_plain(&column.ty)) && has_all()
}
