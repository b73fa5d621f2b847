//! Each metric beside the peer's, its goal and its baseline.

use super::{
    Results,
    plan::{Goal, Metric, RUNS},
};

/// A metric that is worse than its baseline by less than this factor may be noise.
const SLOWER_FACTOR: f64 = 1.1;

pub(super) struct Row {
    pub(super) run: &'static str,
    pub(super) metric: &'static Metric,
    value: f64,
    peer: Option<f64>,
    baseline: Option<f64>,
}

pub(super) fn rows(results: &Results, baseline: Option<&Results>) -> Vec<Row> {
    let metrics =
        RUNS.iter().flat_map(|run| run.metrics.iter().map(move |metric| (run.name, metric)));
    let row = |(run, metric): (&'static str, &'static Metric)| {
        let read = |runs: &std::collections::BTreeMap<String, serde_json::Value>| {
            runs.get(run)?[metric.key].as_f64()
        };
        Some(Row {
            run,
            metric,
            value: read(&results.runs)?,
            peer: read(&results.peer),
            baseline: baseline.and_then(|baseline| read(&baseline.runs)),
        })
    };
    metrics.filter_map(row).collect()
}

impl Row {
    pub(super) const HEADINGS: [&str; 7] =
        ["Run", "Metric", "Loam", "Luanti", "Ratio", "Goal", "Against the baseline"];

    /// `None` if the metric has no goal, or that needs a peer which was not there.
    pub(super) fn meets_goal(&self) -> Option<bool> {
        match self.metric.goal {
            Goal::None => None,
            Goal::Bound(bound) => Some(if self.metric.is_more_better {
                self.value >= bound
            } else {
                self.value <= bound
            }),
            Goal::TimesPeer(times) => Some(self.times_better_than(self.peer?)? >= times),
        }
    }

    pub(super) fn is_slower(&self) -> bool {
        self.baseline
            .and_then(|baseline| self.times_better_than(baseline))
            .is_some_and(|times| times * SLOWER_FACTOR < 1.0)
    }

    pub(super) fn cells(&self) -> [String; 7] {
        let goal = match self.metric.goal {
            Goal::None => String::new(),
            Goal::Bound(bound) => {
                format!("{} {}", if self.metric.is_more_better { "≥" } else { "≤" }, number(bound))
            }
            Goal::TimesPeer(times) => format!("{times}x"),
        };
        let verdict =
            self.meets_goal().map_or("", |is_met| if is_met { ", met" } else { ", MISSED" });
        let change = |before: f64| {
            let word = if self.is_slower() { ", WORSE" } else { "" };
            format!("was {}{word}", number(before))
        };
        [
            self.run.to_owned(),
            self.metric.label.to_owned(),
            number(self.value),
            self.peer.map(number).unwrap_or_default(),
            self.peer
                .and_then(|peer| self.times_better_than(peer))
                .map(|times| format!("{times:.1}x"))
                .unwrap_or_default(),
            goal + verdict,
            self.baseline.map(change).unwrap_or_default(),
        ]
    }

    fn times_better_than(&self, other: f64) -> Option<f64> {
        let ratio =
            if self.metric.is_more_better { self.value / other } else { other / self.value };
        ratio.is_finite().then_some(ratio)
    }
}

/// Formats to three significant digits, or whole with its thousands marked.
pub(super) fn number(value: f64) -> String {
    if value.abs() < 100.0 {
        let text = format!("{value:.*}", if value.abs() < 10.0 { 2 } else { 1 });
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    let digits = format!("{value:.0}").into_bytes();
    Vec::from_iter(digits.rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

pub(super) fn table(rows: &[Row]) -> String {
    let lines: Vec<_> =
        [Row::HEADINGS.map(str::to_owned)].into_iter().chain(rows.iter().map(Row::cells)).collect();
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let is_used = |&column: &usize| lines[1..].iter().any(|line| !line[column].is_empty());
    let pad = |line: &[String; 7]| {
        let cells =
            (0..line.len()).filter(is_used).map(|at| format!("{:<1$}", line[at], width(at)));
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    };
    Vec::from_iter(lines.iter().map(pad)).join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn results(us_per_edit: f64, updates_per_s: f64) -> serde_json::Result<Results> {
        serde_json::from_value(json!({
            "format": 1, "version": "", "processor": "</script>", "processors": 2, "failures": {},
            "runs": { "light": { "cpu_us_per_edit": us_per_edit }, "liquid": { "updates_per_cpu_s": updates_per_s } },
            "peer": { "light": { "cpu_us_per_edit": 1000 } },
        }))
    }

    #[test]
    fn worse_is_more_time_or_less_work_and_a_report_serves_as_a_baseline() -> anyhow::Result<()> {
        let old = results(80.0, 1_000_000.0)?;
        let page = super::super::page::render(&old, &rows(&old, None))?;
        let baseline = serde_json::from_str(super::super::page::results_in(&page).unwrap())?;
        let judge = |results| {
            Vec::from_iter(
                rows(&results, Some(&baseline))
                    .iter()
                    .map(|row| (row.meets_goal(), row.is_slower())),
            )
        };
        assert_eq!(judge(results(85.0, 2_000_000.0)?), [(Some(true), false), (None, false)]);
        assert_eq!(judge(results(101.0, 800_000.0)?), [(Some(false), true), (None, true)]);
        assert_eq!(
            [0.0, 0.5, 19.8, 50.0, 1_234_567.8].map(number),
            ["0", "0.5", "19.8", "50", "1,234,568"]
        );
        Ok(())
    }
}
