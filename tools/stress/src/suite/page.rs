//! The report: one page that needs no other file, and carries its results as JSON.

use anyhow::Result;

use super::{
    Results, charts,
    comparison::Row,
    plan::{CURVES, RUNS, THREADS},
};

const RESULTS_TAG: &str = r#"<script type="application/json" id="results">"#;

pub(super) fn results_in(page: &str) -> Option<&str> {
    Some(page.split_once(RESULTS_TAG)?.1.split_once("</script>")?.0)
}

pub(super) fn render(results: &Results, rows: &[Row]) -> Result<String> {
    let peer = results.peer.values().find_map(|metrics| metrics["peer"].as_str());
    let about = format!(
        "Loam {} on {} processors: {}. {}",
        results.version,
        results.processors,
        results.processor,
        peer.map_or("Luanti was not run, so there are no ratios.".to_owned(), |peer| format!(
            "The ratios are to {peer}, in the same run."
        ))
    );
    let failures = results
        .failures
        .iter()
        .map(|(run, cause)| format!(r#"<p class="bad">{run} failed: {}</p>"#, escape(cause)));
    Ok(format!(
        r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Loam: performance</title>
<style>{}</style>
<h1>Loam: performance</h1><p class="about">{}</p>{}{}
{}
{}
{}
{RESULTS_TAG}{}</script></html>
"#,
        include_str!("page.css"),
        escape(&about),
        summary(rows),
        String::from_iter(failures),
        table(rows),
        section("How cost grows", &curves(results)),
        section("Ticks", &ticks(results)),
        serde_json::to_string(results)?.replace('<', r"\u003c"),
    ))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<h2>{title}</h2>{body}") }
}

fn summary(rows: &[Row]) -> String {
    let verdicts: Vec<_> = rows.iter().filter_map(Row::meets_goal).collect();
    let met = format!(
        "<p>{} of {} goals are met.</p>",
        verdicts.iter().filter(|&&is_met| is_met).count(),
        verdicts.len()
    );
    let slower: Vec<_> = rows
        .iter()
        .filter(|row| row.is_slower())
        .map(|row| format!("{}: {}", row.run, row.metric.label))
        .collect();
    if slower.is_empty() {
        met
    } else {
        format!(r#"{met}<p class="bad">Worse than the baseline: {}.</p>"#, slower.join("; "))
    }
}

fn table(rows: &[Row]) -> String {
    let columns =
        Row::HEADINGS.len() - usize::from(rows.iter().all(|row| row.cells()[6].is_empty()));
    let line = |(at, row): (usize, &Row)| {
        let is_first = at == 0 || rows[at - 1].run != row.run;
        let mut cells = row.cells();
        if !is_first {
            cells[0].clear();
        }
        let class = |column| match (column, row.meets_goal()) {
            (5, Some(true)) => "good",
            (5, Some(false)) => "bad",
            (6, _) if row.is_slower() => "bad",
            _ => "",
        };
        let cells =
            (0..columns).map(|at| format!(r#"<td class="{}">{}</td>"#, class(at), cells[at]));
        format!(
            r#"<tr class="{}">{}</tr>"#,
            if is_first { "first" } else { "" },
            String::from_iter(cells)
        )
    };
    let headings = Row::HEADINGS[..columns].iter().map(|heading| format!("<th>{heading}</th>"));
    format!(
        r#"<div class="wide"><table><tr>{}</tr>{}</table></div>"#,
        String::from_iter(headings),
        String::from_iter(rows.iter().enumerate().map(line))
    )
}

fn curves(results: &Results) -> String {
    let drawn = CURVES.iter().filter_map(|curve| {
        let point = |&(run, across): &(&str, f64)| {
            Some([
                if across == THREADS { results.processors as f64 } else { across },
                results.runs.get(run)?[curve.key].as_f64()?,
            ])
        };
        let points: Vec<_> = curve.points.iter().filter_map(point).collect();
        (points.len() > 1).then(|| charts::curve(curve.title, curve.across, &points))
    });
    let drawn = String::from_iter(drawn);
    if drawn.is_empty() { drawn } else { format!(r#"<div class="charts">{drawn}</div>"#) }
}

fn ticks(results: &Results) -> String {
    String::from_iter(RUNS.iter().filter_map(|run| {
        let tick_ms: Vec<_> = results.runs.get(run.name)?["tick_ms"]
            .as_array()?
            .iter()
            .filter_map(|ms| ms.as_f64())
            .collect();
        let charts = charts::timeline(&tick_ms) + &charts::histogram(&tick_ms);
        Some(format!(
            r#"<h3>{} <code>{}</code></h3><div class="charts">{charts}</div>"#,
            run.name, run.args
        ))
    }))
}
