//! Colours, light and dark.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Theme {
    Light,
    Dark,
}

/// Red, green and blue as `0xRRGGBB`, and an opacity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Colour(pub u32, pub f64);

/// What a mark stands for, which decides how it looks in either theme.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ink {
    Class(usize),
    Text,
    Muted,
    Grid,
    Paper,
    Accent,
    /// A filled shape that should recede.
    Faint,
    /// A dotted line to set against one in a class's colour.
    Contrast,
}

/// After Okabe and Ito's palette for colour-blind readers, with the yellow and black adjusted to
/// show as thin lines.
const CLASSES: [[u32; 8]; 2] = [
    [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x3d3d3d, 0x9a9420],
    [0x4b9fe0, 0xf0ae2b, 0x2cc497, 0xdd8fbb, 0xf0762b, 0xa5dcfa, 0xd8d8d8, 0xf0e442],
];

/// Ramps of one hue whose lightness changes steadily, from the least value to the greatest.
const RAMPS: [[u32; 4]; 2] =
    [[0xf3f7fb, 0xa6cbe6, 0x3585c0, 0x0a2f5e], [0x1b2430, 0x1f5283, 0x55a1d8, 0xdcefff]];

impl Ink {
    /// A class's colour in a solid line, for where the class is named and needs no pattern.
    pub fn plain(class: usize) -> Self {
        Self::Class(class % CLASSES[0].len())
    }

    /// Past eight classes the colours repeat, and lines and points change their pattern.
    pub fn pattern(self) -> usize {
        match self {
            Self::Class(class) => class / CLASSES[0].len() % 4,
            Self::Contrast => 2,
            _ => 0,
        }
    }
}

impl Theme {
    /// Matches the custom properties in `www/style.css`.
    pub fn colour(self, ink: Ink) -> Colour {
        let pair = match ink {
            Ink::Class(class) => CLASSES.map(|palette| palette[class % palette.len()]),
            Ink::Faint => [0xc2cbd6, 0x4a5868],
            Ink::Text | Ink::Contrast => [0x1a222c, 0xe6ebf1],
            Ink::Muted => [0x5a6675, 0x9aa7b6],
            Ink::Grid => [0xe3e8ee, 0x2b3541],
            Ink::Paper => [0xffffff, 0x161c24],
            Ink::Accent => [0x0b62a4, 0x6db7f2],
        };
        Colour(pair[self as usize], 1.0)
    }

    /// The colour of a value from 0 to 1.
    pub fn ramp(self, value: f64) -> Colour {
        let stops = RAMPS[self as usize];
        let position = value.clamp(0.0, 1.0) * 3.0;
        let stop = (position as usize).min(2);
        let (from, to) = (stops[stop].to_be_bytes(), stops[stop + 1].to_be_bytes());
        let mix = |part: usize| {
            f64::from(from[part]) + (f64::from(to[part]) - f64::from(from[part])) * (position - stop as f64)
        };
        Colour(u32::from_be_bytes([0, 1, 2, 3].map(|part| mix(part).round() as u8)), 1.0)
    }
}

impl Colour {
    #[must_use]
    pub fn faded(self, opacity: f64) -> Self {
        Self(self.0, self.1 * opacity)
    }

    pub fn css(self) -> String {
        format!("#{:06x}", self.0)
    }
}
