//! In what capacity someone is in a world.

/// A role is given on joining. For another, a player leaves and joins again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Player,
    Seated(Seating),
    /// Flies unseen, changes nothing, wakes no land, and is not saved.
    Observer,
}

/// A seat in a match. The numbers are places in the mode's [`Lineup`](loam_protocol::Lineup).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seating {
    pub seat: u8,
    pub team: u8,
    pub colour: u8,
    pub faction: u8,
    /// A computer player has no client and is not saved. The game moves it, with
    /// [`Ctx::drive`](crate::Ctx::drive) and [`Ctx::act`](crate::Ctx::act).
    pub is_computer: bool,
}

/// Why play in a world ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndReason {
    Travel,
    RoomClosed,
    Shutdown,
}

impl Role {
    /// `None` outside a match.
    pub fn seating(self) -> Option<Seating> {
        if let Self::Seated(seating) = self { Some(seating) } else { None }
    }

    pub fn is_computer(self) -> bool {
        self.seating().is_some_and(|seating| seating.is_computer)
    }

    /// Whether the player's record is kept with the world.
    pub fn is_saved(self) -> bool {
        self != Self::Observer && !self.is_computer()
    }
}
