//! Which form is open. The open form itself is on the [`Screen`], for the UI to read.

use loam_items::Grid;
use loam_protocol::{Form, FormId};

use super::screen::Screen;

#[derive(Default)]
pub(crate) struct Forms {
    /// The form that the inventory key opens, if the game has one.
    inventory_form: Option<Form>,
    /// The open form's id. The inventory form has the default id.
    open: FormId,
    /// The newest form that the player has closed.
    last_closed: FormId,
}

impl Forms {
    pub(super) fn open_id(&self) -> FormId {
        self.open
    }

    pub(super) fn set_inventory_form(&mut self, form: Form, screen: &mut Screen) {
        if let Some(shown) = screen.form.as_mut().filter(|_| self.open == FormId::default()) {
            shown.clone_from(&form);
        }
        self.inventory_form = Some(form);
    }

    pub(super) fn open_inventory(&self, screen: &mut Screen) {
        if screen.form.is_none() && screen.death.is_none() {
            screen.form = self.inventory_form.clone();
        }
    }

    /// A form that the player has closed stays closed, since an update can cross with its closing.
    pub(super) fn show(&mut self, id: FormId, form: Form, screen: &mut Screen) {
        if id > self.last_closed {
            (screen.form, self.open) = (Some(form), id);
        }
    }

    pub(super) fn close_by_server(&mut self, screen: &mut Screen) {
        (screen.form, self.open) = (None, FormId::default());
    }

    /// Returns the id of the form that was open, if one was.
    pub(super) fn close_by_player(&mut self, screen: &mut Screen) -> Option<FormId> {
        screen.form.take()?;
        let id = std::mem::take(&mut self.open);
        self.last_closed = self.last_closed.max(id);
        Some(id)
    }

    /// The crafting grids that a move can reach.
    pub(super) fn reachable_grids(&self, screen: &Screen) -> Vec<Grid> {
        Form::reachable_grids(screen.form.as_ref().or(self.inventory_form.as_ref()))
    }
}
