//! Reports as single HTML files that need nothing else.

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const STYLE: &str = include_str!("report.css");
/// Of a figure in a report.
pub const WIDTH: f64 = 900.0;

/// `body` is HTML.
pub fn document(title: &str, body: &str) -> String {
    let title = escaped(title);
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\
         <title>{title}</title><style>{STYLE}</style><main><h1>{title}</h1>{body}</main></html>\n"
    )
}

/// Takes an anchor, a title and a caption. `content` is HTML.
pub fn section((anchor, title, caption): (&str, &str, &str), content: &str) -> String {
    format!("<section id=\"{anchor}\"><h2>{}</h2>{}{content}</section>", escaped(title), muted(caption))
}

pub fn muted(text: &str) -> String {
    format!("<p class=\"muted\">{}</p>", escaped(text))
}

pub fn escaped(text: &str) -> std::borrow::Cow<'_, str> {
    html_escape::encode_text(text)
}

pub fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!(
            "<tr>{}</tr>",
            cells.iter().map(|cell| format!("<td>{}</td>", escaped(cell))).collect::<String>()
        )
    };
    let headings: String = headings.iter().map(|heading| format!("<th>{heading}</th>")).collect();
    format!("<table><thead><tr>{headings}</tr></thead>{}</table>", rows.map(row).collect::<String>())
}
