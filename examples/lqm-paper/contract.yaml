# A paper audited from its printed tables alone, offline: Magdy and others, "LQM: Linguistically Motivated
# Multidimensional Quality Metrics for Machine Translation". Its annotations are not public.
# The signs of ENG-MAU in Table F.4 were unclear in our copy. They follow the range that the paper's text gives.
name: lqm-paper
tables: {errors: table2.csv, lqm: table3.csv, spbleu: table4.csv, stability: tableF4.csv}
claims:
  - {says: The errors add up, where: Table 2, value: "6,113", sql: select sum(errors) from errors}
  - says: Each type's rate
    where: Table 2
    sql: select type as item, rate as published, 100 * errors / sum(errors) over () as measured from errors
  - says: Gemini-2.5-Pro leads 9 of 12 directions
    where: Section 6.2
    value: 9
    sql: >
      select count(*) from lqm
      where "Gemini-2.5-Pro" = greatest(*columns(* exclude (direction, _line)))
  - says: Mean stability of the ranking between lengths
    where: Table F.4
    sql: >
      select 'short and medium' as item, '0.71' as published, avg(short_medium) as measured from stability
      union all select 'medium and long', '0.71', avg(medium_long) from stability
      union all select 'short and long', '0.62', avg(short_long) from stability
  - says: Pearson's r of spBLEU and LQM, over the 72 cells of system and direction
    where: Tables 3 and 4
    value: 0.700
    sql: &correlation >
      select corr(human.value, automatic.value)
      from (unpivot lqm on columns(* exclude (direction, _line))) human
      join (unpivot spbleu on columns(* exclude (direction, _line))) automatic using (direction, name)
  - says: Pearson's r as the paper gives it. It names no unit, and may be over segments
    where: Section 6.3
    value: 0.289
    severity: warn
    sql: *correlation
