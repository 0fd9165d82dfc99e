//! The data sets of the UCR and UEA archives, and the lists of them that papers use.

const CATALOGUE: &str = include_str!("catalogue.txt");

pub struct Known {
    pub name: &'static str,
    pub zenodo_record: &'static str,
    lists: Vec<&'static str>,
}

fn all() -> impl Iterator<Item = Known> {
    CATALOGUE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split(' ');
        Some(Known { name: words.next()?, zenodo_record: words.next()?, lists: words.collect() })
    })
}

/// In any letter case.
pub fn find(name: &str) -> Option<Known> {
    all().find(|known| known.name.eq_ignore_ascii_case(name))
}

/// The names, each once, with `study`, `uea30`, `ucr112` and `ucr128` replaced by their data sets.
pub fn expand(names: &[String]) -> Vec<String> {
    let mut expanded: Vec<String> = Vec::new();
    for name in names.iter().flat_map(|names| names.split(',')).map(str::trim).filter(|name| !name.is_empty())
    {
        let members = all().filter(|known| known.lists.iter().any(|list| list.eq_ignore_ascii_case(name)));
        let members: Vec<&str> = members.map(|known| known.name).collect();
        for name in
            if members.is_empty() { vec![find(name).map_or(name, |known| known.name)] } else { members }
        {
            if !expanded.iter().any(|other| other.eq_ignore_ascii_case(name)) {
                expanded.push(name.to_owned());
            }
        }
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_have_the_sizes_in_their_names_and_repeat_nothing() {
        let size = |names: &str| expand(&[names.to_owned()]).len();
        assert_eq!(
            ["study", "UEA30", "ucr112", "ucr128", "ucr112,ucr128,gunpoint,Mine"].map(size),
            [16, 30, 112, 128, 129]
        );
    }
}
