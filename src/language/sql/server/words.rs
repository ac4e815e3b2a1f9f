//! The words that cannot be names without quotes, as each server lists them.

use crate::diagnostic::DialectName;

const POSTGRES: &str = "all analyse analyze and any array as asc asymmetric authorization binary both case cast check \
    collate collation column concurrently constraint create cross current_catalog current_date current_role current_schema \
    current_time current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign \
    freeze from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like \
    limit localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary \
    references returning right select session_user similar some symmetric system_user table tablesample then to trailing \
    true union unique user using variadic verbose when where window with";

/// In PostgreSQL any word can be a column's alias, but these only after AS.
const POSTGRES_AFTER_AS: &str = "array as char character create day except fetch filter for from grant group having hour \
    intersect into isnull limit minute month notnull offset on order over overlaps precision returning second to union \
    varying where window with within without year";

const MYSQL: &str = "accessible add all alter analyze and as asc asensitive before between bigint binary blob both by call \
    cascade case change char character check collate column condition constraint continue convert create cross cube \
    cume_dist current_date current_time current_timestamp current_user cursor database databases day_hour day_microsecond \
    day_minute day_second dec decimal declare default delayed delete dense_rank desc describe deterministic distinct \
    distinctrow div double drop dual each else elseif empty enclosed escaped except exists exit explain false fetch \
    first_value float float4 float8 for force foreign from fulltext function generated get grant group grouping groups \
    having high_priority hour_microsecond hour_minute hour_second if ignore in index infile inner inout insensitive insert \
    int int1 int2 int3 int4 int8 integer intersect interval into io_after_gtids io_before_gtids is iterate join json_table \
    key keys kill lag last_value lateral lead leading leave left like limit linear lines load localtime localtimestamp lock \
    long longblob longtext loop low_priority manual match maxvalue mediumblob mediumint mediumtext middleint \
    minute_microsecond minute_second mod modifies natural no_write_to_binlog not nth_value ntile null numeric of on optimize \
    optimizer_costs option optionally or order out outer outfile over parallel partition percent_rank precision primary \
    procedure purge qualify range rank read read_write reads real recursive references regexp release rename repeat replace \
    require resignal restrict return revoke right rlike row row_number rows schema schemas second_microsecond select \
    sensitive separator set show signal smallint spatial specific sql sql_big_result sql_calc_found_rows sql_small_result \
    sqlexception sqlstate sqlwarning ssl starting stored straight_join system table tablesample terminated then tinyblob \
    tinyint tinytext to trailing trigger true undo union unique unlock unsigned update usage use using utc_date utc_time \
    utc_timestamp values varbinary varchar varcharacter varying virtual when where while window with write xor year_month \
    zerofill";

pub(super) fn is_in(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) fn is_reserved(word: &str, dialect: DialectName) -> bool {
    is_in(dialect.pick("", POSTGRES, MYSQL), word)
}

pub(super) fn needs_as(word: &str) -> bool {
    is_in(POSTGRES_AFTER_AS, word)
}
