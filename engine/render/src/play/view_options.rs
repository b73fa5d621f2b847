//! The player's choices of how the world is shown.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Perspective {
    #[default]
    FirstPerson,
    Behind,
    InFront,
}

impl Perspective {
    /// This one if it is allowed, and otherwise the next that is.
    #[must_use]
    pub fn among(self, allowed: [bool; 3]) -> Self {
        [self, self.next(), self.next().next()]
            .into_iter()
            .find(|&it| allowed[it as usize])
            .unwrap_or(self)
    }

    #[must_use]
    pub fn next(self) -> Self {
        match self {
            Self::FirstPerson => Self::Behind,
            Self::Behind => Self::InFront,
            Self::InFront => Self::FirstPerson,
        }
    }
}

/// How the player has chosen to look at the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewOptions {
    pub perspective: Perspective,
    /// The vertical field of view, in degrees.
    pub field_of_view: f32,
    pub is_zoomed: bool,
    /// From 0 to 1.
    pub brightness: f32,
    pub reduced_motion: bool,
    /// Whether the hand and the selection box show.
    pub shows_hand: bool,
    /// Whether new blocks come out of the fog.
    pub fade_in: bool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            perspective: Perspective::FirstPerson,
            field_of_view: 72.0,
            is_zoomed: false,
            brightness: 0.25,
            reduced_motion: false,
            shows_hand: true,
            fade_in: true,
        }
    }
}
