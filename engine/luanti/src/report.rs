//! The report of an import: what was converted, and what was not.

use std::fmt;

use loam_protocol::PlayerName;

/// The file in the new world that has the report, with no list cut short.
pub const REPORT_FILE: &str = "import-report.txt";
/// Outside that file, a list shows at most this many entries.
const NAMED_MAX: usize = 20;

#[derive(Debug, Default)]
pub struct Report {
    /// The Lua game under which the world goes on, in words.
    pub game: Option<String>,
    pub blocks: u64,
    pub players: usize,
    /// Their names, in order.
    pub player_names: Vec<PlayerName>,
    pub accounts: usize,
    /// Protected boxes of land.
    pub(crate) areas: usize,
    /// The names that no account protects, and which the world therefore reserves.
    pub(crate) reserved: Vec<PlayerName>,
    /// The damaged blocks, each with its position and its error. They will be generated again.
    pub damaged: Vec<String>,
    /// Every kind of node, the commonest first, counted by the blocks that have it.
    pub nodes: Vec<Kind>,
    /// Every kind of item, the commonest first, counted by stacks.
    pub items: Vec<Kind>,
    pub notes: Vec<String>,
    /// These matter only on a server, so they are not among the warnings.
    pub(crate) server_notes: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    pub name: String,
    pub count: u64,
    pub(crate) stand_in: Option<String>,
}

impl Report {
    /// A line for each thing that was not imported as it was.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = self.listed(NAMED_MAX);
        lines.extend((!lines.is_empty()).then(|| {
            let more = if self.game.is_some() { "" } else { ", and every stand-in," };
            format!("All of this{more} is in {REPORT_FILE} in the new world.")
        }));
        lines
    }

    pub(crate) fn in_full(&self) -> String {
        let mut lines =
            [vec![self.summary()], self.listed(usize::MAX), self.for_operators(usize::MAX)]
                .concat();
        for (sort, unit, kinds) in self.sorts() {
            let given = kinds.iter().filter_map(|it| {
                Some(format!(
                    "{:?} acts as {} ({unit}: {})",
                    it.name,
                    it.stand_in.as_ref()?,
                    it.count
                ))
            });
            lines.extend(list(
                &format!("Kinds of {sort} with a stand-in, which stand_ins.toml can change"),
                given,
                usize::MAX,
            ));
        }
        lines.join("\n") + "\n"
    }

    fn summary(&self) -> String {
        let Self { blocks, players, accounts, areas, .. } = self;
        let areas = if *areas > 0 { format!(", protected areas: {areas}") } else { String::new() };
        let game =
            self.game.as_ref().map(|it| format!("\nIt goes on under {it}.")).unwrap_or_default();
        format!("Imported. Blocks: {blocks}, players: {players}, accounts: {accounts}{areas}{game}")
    }

    fn sorts(&self) -> [(&str, &str, &[Kind]); 2] {
        [("node", "blocks", &self.nodes), ("item", "stacks", &self.items)]
    }

    fn listed(&self, named_max: usize) -> Vec<String> {
        let mut lines = list(
            "Damaged blocks and parts of the map, which were skipped",
            self.damaged.iter().cloned(),
            named_max,
        );
        for (sort, unit, kinds) in self.sorts() {
            let lacking = kinds
                .iter()
                .filter(|it| it.stand_in.is_none())
                .map(|it| format!("{:?} ({unit}: {})", it.name, it.count));
            lines.extend(list(
                &format!("Kinds of {sort} with no stand-in, which stand_ins.toml can give"),
                lacking,
                named_max,
            ));
        }
        lines.extend(self.notes.iter().take(named_max).cloned());
        lines
    }

    fn for_operators(&self, named_max: usize) -> Vec<String> {
        let heading = "Reserved names, whose accounts did not come along. To let one in on a server, use `account password NAME NEW`, and take it out of reserved_players in world.toml";
        let mut lines = list(heading, self.reserved.iter().map(PlayerName::to_string), named_max);
        lines.extend(self.server_notes.iter().take(named_max).cloned());
        lines
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            &[vec![self.summary()], self.for_operators(NAMED_MAX), self.warnings()]
                .concat()
                .join("\n"),
        )
    }
}

/// A heading with its entries, or no lines if there are no entries.
fn list(heading: &str, entries: impl Iterator<Item = String>, named_max: usize) -> Vec<String> {
    let entries = Vec::from_iter(entries);
    let heading = (!entries.is_empty()).then(|| format!("{heading}: {}", entries.len()));
    heading.into_iter().chain(entries.iter().take(named_max).map(|it| format!("  {it}"))).collect()
}

/// The kinds with their stand-ins, the commonest first.
pub(crate) fn kinds(
    counts: impl IntoIterator<Item = (String, u64)>,
    stand_in: impl Fn(&str) -> Option<String>,
) -> Vec<Kind> {
    let mut kinds = Vec::from_iter(counts.into_iter().map(|(name, count)| Kind {
        stand_in: stand_in(&name),
        name,
        count,
    }));
    kinds.sort_by(|a, b| (b.count, &a.name).cmp(&(a.count, &b.name)));
    kinds
}
