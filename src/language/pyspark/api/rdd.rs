//! Just enough of an RDD to make a DataFrame from a list, and a list from a DataFrame.

use crate::diagnostic::Result;
use crate::language::pyspark::{Arg, Args, Machine, Object, limits};

impl Machine<'_> {
    pub(crate) fn rdd_method(&mut self, items: &[Object], args: &Args) -> Result<Object> {
        Ok(match args.name.as_str() {
            "toDF" => {
                let ([], [schema, _]) = args.bind([], ["schema", "sampleRatio"])?;
                let made = self.create(&Arg::new(Object::Rdd(items.into()), &args.whole), schema, &args.span)?;
                self.frame_or_given(made, &args.whole)?
            }
            "collect" => Object::list(items.to_vec()),
            "count" => Object::count(items.len()),
            "zipWithIndex" => Object::Rdd(
                items.iter().enumerate().map(|(at, item)| Object::tuple([item.clone(), Object::count(at)])).collect(),
            ),
            "isEmpty" => Object::Bool(items.is_empty()),
            "take" => Object::list(items.iter().take(args.one("num")?.size()?).cloned()),
            name @ ("map" | "flatMap" | "filter") => {
                let (function, mut results) = (args.one("f")?, Vec::new());
                for item in items {
                    let result = self.call(&function.object, args.passing([item.clone()]))?;
                    match name {
                        "map" => results.push(result),
                        "flatMap" => results.extend(self.drain(&function.part(result))?),
                        _ => results.extend(result.truth()?.then(|| item.clone())),
                    }
                    limits::ITEMS.check(results.len())?;
                }
                Object::Rdd(results.into())
            }
            _ => return Err(args.unsupported("RDD").help("use the DataFrame's own methods")),
        })
    }
}
