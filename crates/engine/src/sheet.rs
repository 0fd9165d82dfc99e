//! A table of text, in each form that a paper or a spreadsheet takes. What users wrote stays text in all of them.

use crate::html::escaped;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheet {
    /// For file names and links.
    pub name: &'static str,
    pub title: String,
    pub caption: String,
    pub headings: Vec<String>,
    /// The first cell of each names the row.
    pub rows: Vec<Vec<Entry>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub text: String,
    pub bold: bool,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Self {
        Self { text: text.into(), bold: false }
    }
}

impl Sheet {
    /// The headings and then each row, with `write` applied to every cell and `bold` around the bold ones.
    pub fn cells(&self, write: &dyn Fn(&str) -> String, [open, close]: [&str; 2]) -> Vec<Vec<String>> {
        let cell = |entry: &Entry| {
            if entry.bold { format!("{open}{}{close}", write(&entry.text)) } else { write(&entry.text) }
        };
        let mut rows = vec![self.headings.iter().map(|heading| write(heading)).collect()];
        rows.extend(self.rows.iter().map(|row| row.iter().map(cell).collect()));
        rows
    }

    pub fn csv(&self) -> String {
        csv(&mut self.cells(&inert, [""; 2]).into_iter())
    }

    pub fn markdown(&self) -> String {
        let mut lines: Vec<String> =
            self.cells(&markdown, ["**"; 2]).iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        lines.insert(1, format!("|---|{}\n", "--:|".repeat(self.headings.len() - 1)));
        format!("## {}\n\n{}\n\n{}", markdown(&self.title), markdown(&self.caption), lines.concat())
    }

    /// A `tabular` that needs the booktabs package.
    pub fn latex(&self) -> String {
        // The braces keep a first cell that starts with `[` or `*` from being read as part of the line break.
        let line = |row: &Vec<String>| format!("{{}}{} \\\\\n", row.join(" & "));
        let lines: Vec<String> = self.cells(&latex, ["\\textbf{", "}"]).iter().map(line).collect();
        format!(
            "% {}\n\\begin{{tabular}}{{l{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            latex(&self.caption),
            "r".repeat(self.headings.len() - 1),
            lines[0],
            lines[1..].concat()
        )
    }

    pub fn html(&self) -> String {
        let rows = self.cells(&|text| escaped(text).into_owned(), ["<b>", "</b>"]);
        let line = |tag: &str, row: &[String]| {
            format!("<tr><{tag}>{}</{tag}></tr>", row.join(&format!("</{tag}><{tag}>")))
        };
        let body: String = rows[1..].iter().map(|row| line("td", row)).collect();
        format!("<div class=\"scroll\"><table><thead>{}</thead>{body}</table></div>", line("th", &rows[0]))
    }
}

pub(crate) fn csv(rows: &mut dyn Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.for_each(|row| writer.write_record(row).expect("rows have one length"));
    String::from_utf8(writer.into_inner().expect("memory takes any bytes")).expect("the cells are text")
}

/// Keeps a spreadsheet from running a text as a formula.
pub(crate) fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

pub(crate) fn markdown(text: &str) -> String {
    let letter = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' => format!("\\{letter}"),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(letter).collect()
}

fn latex(text: &str) -> String {
    let letter = |letter: char| match letter {
        '{' | '}' | '$' | '&' | '#' | '_' | '%' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '±' => "$\\pm$".to_owned(),
        '–' => "--".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_every_form() {
        let name = Entry { text: "=1+1 <b>\\input{x}_|".into(), bold: true };
        let sheet = Sheet {
            headings: vec!["@a".into(), "b".into()],
            rows: vec![vec![name, "1 ± 2".into()]],
            ..Sheet::default()
        };
        assert_eq!(sheet.csv(), "'@a,b\n'=1+1 <b>\\input{x}_|,1 ± 2\n");
        assert!(sheet.markdown().ends_with("| **=1+1 \\<b\\>\\\\input{x}\\_\\|** | 1 ± 2 |\n"));
        assert!(sheet.latex().contains(
            r"{}\textbf{=1+1 \textless{}b\textgreater{}\textbackslash{}input\{x\}\_\textbar{}} & 1 $\pm$ 2 \\"
        ));
        assert!(sheet.html().contains("<td><b>=1+1 &lt;b&gt;"));
    }
}
