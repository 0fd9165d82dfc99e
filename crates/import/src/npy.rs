//! One NumPy array.

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};
use serilab_core::text::count;
use serilab_core::{Error, Result};
use serilab_formats::Input;
use serilab_formats::text::whole_number_label;

use crate::cut::check_size;

/// NumPy itself refuses more.
const MOST_HEADER_BYTES: usize = 10_012;

pub struct Array {
    pub shape: Vec<usize>,
    strides: Vec<usize>,
    /// One of these two is empty.
    pub numbers: Vec<f64>,
    pub texts: Vec<String>,
}

fn damaged(error: std::io::Error) -> Error {
    Error::new(format!("the array cannot be read ({error})"), "Save it again with numpy.save.")
}

fn not_plain() -> Error {
    let fix = "Save plain numbers or text, as with array.astype(float) or array.astype(str).";
    Error::new("the array holds Python objects or records, and a pickle could run code", fix)
}

/// npyz allocates whatever length a header claims, and takes exponential time over nested brackets.
fn check_header(file: &Input) -> Result<()> {
    let head = file.head(MOST_HEADER_BYTES as u64)?;
    let end = match head[..] {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + u64::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => 0,
    };
    if end > head.len() as u64 {
        return Err(damaged(std::io::Error::other("it has no valid header")).in_file(&file.name));
    }
    let brackets = head[..end as usize].iter().skip(10).filter(|byte| b"([{".contains(byte)).count();
    if brackets > 4 { Err(not_plain().in_file(&file.name)) } else { Ok(()) }
}

pub fn shape(file: &Input) -> Result<Vec<u64>> {
    check_header(file)?;
    file.read(|reader| Ok(NpyHeader::from_reader(reader).map_err(damaged)?.shape().to_vec()))
}

impl Array {
    pub fn read(file: &Input) -> Result<Self> {
        check_header(file)?;
        file.read(|reader| {
            Self::parse(NpyFile::new(std::io::BufReader::new(reader)).map_err(damaged)?, file.size)
        })
    }

    fn parse(file: NpyFile<impl std::io::Read>, bytes: u64) -> Result<Self> {
        let cells: f64 = file.shape().iter().map(|&length| length as f64).product();
        let kind = match file.dtype() {
            DType::Plain(kind) if !kind.uses_pickled_array() => kind,
            _ => return Err(not_plain()),
        };
        if cells == 0.0 || cells * kind.num_bytes().unwrap_or(usize::MAX).max(1) as f64 > bytes as f64 {
            return Err(Error::new("the array is empty or cut short", "Save it again with numpy.save."));
        }
        // They are held as `f64` before they become cases.
        check_size(if cfg!(target_family = "wasm") { cells } else { 3.0 * cells })?;
        let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
        let stride = |axis: usize| {
            if file.order() == Order::C { &shape[axis + 1..] } else { &shape[..axis] }.iter().product()
        };
        let mut array = Self {
            strides: (0..shape.len()).map(stride).collect(),
            shape,
            numbers: Vec::new(),
            texts: Vec::new(),
        };
        macro_rules! numbers {
            ($type:ty) => {
                array.numbers =
                    file.into_vec::<$type>().map_err(damaged)?.into_iter().map(|value| value as f64).collect()
            };
        }
        match (kind.type_char(), kind.size_field()) {
            (TypeChar::Float, 4) => numbers!(f32),
            (TypeChar::Float, 8) => array.numbers = file.into_vec().map_err(damaged)?,
            (TypeChar::Int, 1) => numbers!(i8),
            (TypeChar::Int, 2) => numbers!(i16),
            (TypeChar::Int, 4) => numbers!(i32),
            (TypeChar::Int, 8) => numbers!(i64),
            (TypeChar::Uint, 1) => numbers!(u8),
            (TypeChar::Uint, 2) => numbers!(u16),
            (TypeChar::Uint, 4) => numbers!(u32),
            (TypeChar::Uint, 8) => numbers!(u64),
            (TypeChar::Bool, _) => {
                array.numbers = file.into_vec::<bool>().map_err(damaged)?.into_iter().map(f64::from).collect()
            }
            (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => {
                array.texts = file.into_vec().map_err(damaged)?
            }
            _ => {
                return Err(Error::new(
                    format!("Serilab cannot read arrays of the type {kind}"),
                    "Save it with array.astype(float).",
                ));
            }
        }
        Ok(array)
    }

    pub fn at(&self, index: &[usize]) -> f64 {
        self.numbers[index.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<usize>()]
    }

    /// A name per row. A row of several numbers is one-hot.
    pub fn tags(&self, rows: usize) -> Result<Vec<Option<String>>> {
        let width = self.shape.iter().skip(1).product::<usize>();
        if self.shape.first() != Some(&rows) || self.shape.len() > 2 || width > 1 && self.numbers.is_empty() {
            return Err(Error::new(
                format!("its shape is {:?}, and the values have {}", self.shape, count(rows, "row")),
                "Give each row one entry.",
            ));
        }
        let tag = |row: usize| match self.texts.get(row) {
            Some(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            None if width > 1 => (0..width)
                .rev()
                .max_by(|&a, &b| self.at(&[row, a]).total_cmp(&self.at(&[row, b])))
                .map(|class| class.to_string()),
            None => Some(self.at(&[row]))
                .filter(|code| !code.is_nan())
                .map(|code| whole_number_label(&code.to_string()).into_owned()),
        };
        Ok((0..rows).map(tag).collect())
    }

    /// A row per step, with these named columns after the channels.
    pub fn table(&self, steps_first: Option<bool>, tags: &[(&str, &Vec<Option<String>>)]) -> Vec<u8> {
        let shape = [0, 1].map(|axis| self.shape.get(axis).copied().unwrap_or(1));
        let is_turned = !steps_first.unwrap_or(shape[0] >= shape[1]) && self.shape.len() > 1;
        let (steps, channels) = (shape[usize::from(is_turned)], shape[usize::from(!is_turned)]);
        let mut table = csv::Writer::from_writer(Vec::new());
        let mut write = |row: Vec<String>| table.write_record(row).expect("rows have one length");
        write(
            (0..channels)
                .map(|channel| format!("channel {channel}"))
                .chain(tags.iter().map(|tag| tag.0.to_owned()))
                .collect(),
        );
        for step in 0..steps {
            let value =
                |channel| self.at(&if is_turned { [channel, step] } else { [step, channel] }).to_string();
            write(
                (0..channels)
                    .map(value)
                    .chain(tags.iter().map(|tag| tag.1[step].clone().unwrap_or_default()))
                    .collect(),
            );
        }
        table.into_inner().expect("memory takes any bytes")
    }
}
