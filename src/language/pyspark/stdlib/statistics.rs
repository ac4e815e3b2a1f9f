//! The module `statistics`. Like Python's, it adds exactly and rounds once.

use bigdecimal::{BigDecimal, ToPrimitive};
use itertools::Itertools;
use ruff_python_ast::Operator;

use super::{arithmetic, number};
use crate::diagnostic::Result;
use crate::diagnostic::exception::ExceptionKind::StatisticsError;
use crate::language::pyspark::exception::raise;
use crate::language::pyspark::{Args, Machine, Object};

impl Machine<'_> {
    pub(super) fn statistics(&mut self, args: &Args) -> Result<Object> {
        let (name, items) = (args.name.as_str(), self.drain(&args.one("data")?)?);
        let lost = usize::from(["variance", "stdev"].contains(&name));
        if items.len() <= lost {
            return Err(raise(StatisticsError, format!("{name} has too few values")).help("test the length first"));
        }
        if name == "median" {
            let sorted = self.sorted(items, args.passing([]))?;
            let (lower, upper) = (&sorted[(sorted.len() - 1) / 2], &sorted[sorted.len() / 2]);
            if sorted.len() % 2 == 1 {
                return Ok(upper.clone());
            }
            let sum = arithmetic::binary(Operator::Add, lower, upper)?;
            return arithmetic::binary(Operator::Div, &sum, &Object::Int(2));
        }
        self.spend(100 * items.len())?;
        let refusal = || args.unsupported("statistics").help("give it ints or finite floats");
        let exact = |item: &Object| item.as_float().and(number::exact(item)).ok_or_else(refusal);
        let numbers: Vec<BigDecimal> = items.iter().map(exact).try_collect()?;
        let (count, sum) = (numbers.len() as u64, numbers.iter().sum::<BigDecimal>());
        let variance = || {
            let squares: BigDecimal = numbers.iter().map(BigDecimal::square).sum();
            (squares * count - sum.square()) / BigDecimal::from(count * (count - lost as u64))
        };
        let (result, may_be_int) = match name {
            "mean" => (&sum / BigDecimal::from(count), true),
            "variance" | "pvariance" => (variance(), true),
            "stdev" | "pstdev" => (variance().sqrt().unwrap_or_default(), false),
            _ => return Err(args.unsupported("statistics")),
        };
        let is_int = may_be_int && result.is_integer() && items.iter().all(|item| item.as_int().is_some());
        let float = || Object::Float(result.to_string().parse().unwrap_or(f64::NAN));
        Ok(result.to_i128().filter(|_| is_int).map_or_else(float, Object::Int))
    }
}
