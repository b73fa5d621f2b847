//! `table[]` and `textlist[]`.

use std::collections::BTreeMap;

use loam_protocol::{CANVAS_COLUMNS_MAX, Cell, Column, Font, Row, RowTable};

use super::{Parser, is_yes, options, styles::Style};
use crate::look::{colour::colour, number, picture_name, split};

const CELLS_MAX: usize = 16_384;
const PICTURE_BYTES_MAX: usize = 512;

#[derive(Default)]
pub(super) struct TableOptions {
    options: BTreeMap<String, String>,
    /// Each column's type and options.
    columns: Vec<(String, BTreeMap<String, String>)>,
}

impl TableOptions {
    pub(super) fn set_options(&mut self, arguments: &[&str]) {
        self.options = owned_options(arguments);
    }

    pub(super) fn set_columns(&mut self, arguments: &[&str]) {
        let column = |text: &&str| {
            let parts = Vec::from_iter(split(text, ','));
            (parts[0].trim().to_owned(), owned_options(&parts))
        };
        self.columns = arguments.iter().take(CANVAS_COLUMNS_MAX).map(column).collect();
    }
}

fn owned_options(arguments: &[&str]) -> BTreeMap<String, String> {
    options(arguments).map(|(name, value)| (name.to_owned(), value)).collect()
}

fn plain_table(font: Font) -> RowTable {
    RowTable {
        font,
        ground: [22, 22, 22, 255],
        highlight: [[70, 100, 50, 255], [255; 4]],
        has_frame: true,
        ..RowTable::default()
    }
}

impl Parser<'_> {
    /// Returns the table, and no numbers of columns.
    pub(super) fn text_list(
        &mut self,
        entries: &str,
        style: &Style,
        is_clear: bool,
    ) -> (RowTable, Vec<usize>) {
        let mut table = plain_table(style.font());
        table.columns = vec![Column { padding: 0.4, width_min: 0.0, alignment: Some(0.0) }];
        (table.ground, table.has_frame) =
            if is_clear { ([0; 4], false) } else { (table.ground, true) };
        for entry in split(entries, ',').take(if entries.is_empty() { 0 } else { CELLS_MAX }) {
            let own = entry.get(..7).filter(|it| it.starts_with('#')).and_then(colour);
            let text =
                entry.strip_prefix("##").unwrap_or(if own.is_some() { &entry[7..] } else { entry });
            table.rows.push(Row { depth: 0, cells: vec![Cell::Text(self.text(text), own)] });
        }
        (table, Vec::new())
    }

    /// Returns the table, and the formspec's number of each column that shows.
    pub(super) fn table(&mut self, cells: &str, style: &Style) -> (RowTable, Vec<usize>) {
        let given = std::mem::take(&mut self.table_options);
        let (usual, mut table) =
            ([("text".to_owned(), BTreeMap::new())], plain_table(style.font()));
        let columns = if given.columns.is_empty() { &usual[..] } else { &given.columns };
        let option =
            |name: &str, usual| given.options.get(name).and_then(|it| colour(it)).unwrap_or(usual);
        (table.font.colour, table.ground) =
            (option("color", table.font.colour), option("background", table.ground));
        table.highlight =
            [option("highlight", table.highlight[0]), option("highlight_text", table.highlight[1])];
        table.has_frame = given.options.get("border").is_none_or(|it| is_yes(it));
        table.folds_from = columns
            .iter()
            .any(|(kind, _)| kind == "tree")
            .then(|| given.options.get("opendepth").map_or(0, |it| number(it) as u8));
        let shown = Vec::from_iter(
            (1..)
                .zip(columns)
                .filter(|(_, (kind, _))| !matches!(&**kind, "color" | "indent" | "tree")),
        );
        table.columns.extend(shown.iter().map(|(_, (_, options))| {
            let length = |name: &str, usual| options.get(name).map_or(usual, |it| number(it));
            let alignment = match options.get("align").map_or("", String::as_str) {
                "inline" => None,
                side => Some(f32::from(side == "center") / 2.0 + f32::from(side == "right")),
            };
            Column { padding: length("padding", 0.5), width_min: length("width", 0.0), alignment }
        }));
        let cells =
            Vec::from_iter(split(cells, ',').take(if cells.is_empty() { 0 } else { CELLS_MAX }));
        for line in cells.chunks(columns.len()) {
            // A colour, and for how many more columns it holds.
            let (mut row, mut own) = (Row::default(), (None, 0.0));
            for (&cell, (kind, options)) in line.iter().zip(columns) {
                own.1 -= 1.0;
                match kind.as_str() {
                    "color" => {
                        own = (colour(cell), options.get("span").map_or(f32::MAX, |it| number(it)))
                    }
                    "indent" | "tree" => row.depth = number(cell).min(64.0) as u8,
                    "image" => {
                        let name = options
                            .get(&(number(cell) as i32).to_string())
                            .filter(|it| it.len() <= PICTURE_BYTES_MAX);
                        row.cells.push(Cell::Picture(
                            name.map(|it| picture_name(it)).unwrap_or_default(),
                        ));
                    }
                    _ => {
                        row.cells.push(Cell::Text(self.text(cell), own.0.filter(|_| own.1 >= 0.0)))
                    }
                }
            }
            table.rows.push(row);
        }
        let numbers = shown.into_iter().map(|(number, _)| number).collect();
        self.table_options = given;
        (table, numbers)
    }
}
