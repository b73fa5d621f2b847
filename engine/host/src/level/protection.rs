//! Keeping the audit log, claims and spawn protection in step with the settings.

use super::Level;

impl Level {
    /// A world that is not kept, such as a match's, has no log, no new claims and no protected spawn.
    pub(super) fn update_protection(&mut self) {
        let (settings, is_kept) = (&self.settings.save, !self.land.saver.store().is_throwaway());
        self.sim.set_audited(is_kept && settings.audit_days > 0);
        let claims = &mut self.sim.world.claims;
        let spawn_radius = settings.spawn_protection.unwrap_or(claims.stored_spawn_radius());
        (claims.plots_max, claims.spawn_radius) =
            if is_kept { (settings.claim_plots, spawn_radius) } else { (0, 0) };
        self.audit_reader.collect_finished();
    }
}
