//! Keeping the audit log, claims and spawn protection in step with settings and privileges.

use loam_protocol::Privileges;

use super::Level;

/// A player with either privilege may edit protected land.
const BYPASS_PRIVILEGES: Privileges = Privileges::MODERATE.union(Privileges::WORLD);

impl Level {
    /// Tells the world what the settings and the privileges are now. A world that is not kept, such
    /// as a match's, has no log, no claims and no protected spawn.
    pub(super) fn update_protection(&mut self) {
        let (settings, is_kept) = (&self.land.saver.settings, !self.saver().store().is_throwaway());
        self.sim.set_audited(is_kept && settings.audit_days > 0);
        let claims = &mut self.sim.world.claims;
        (claims.plots_max, claims.spawn_radius) =
            if is_kept { (settings.claim_plots, settings.spawn_protection) } else { (0, 0) };
        if claims.protects_any() {
            for &id in self.sessions.keys() {
                let bypasses = self.caller(Some(id)).privileges.intersects(BYPASS_PRIVILEGES);
                if let Some(player) = self.sim.world.player_mut(id) {
                    player.is_warden = bypasses;
                }
            }
        }
        self.audit_reader.collect_finished();
    }
}
