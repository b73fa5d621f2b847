-- Which Luanti this stands for. Games change what they do by these, so a feature is listed only if it works.

local FEATURES = [[
	glasslike_framed nodebox_as_selectionbox get_all_craft_recipes_works use_texture_alpha no_legacy_abms
	texture_names_parens area_store_custom_ids add_entity_with_staticdata no_chat_message_prediction
	object_use_texture_alpha object_independent_selectionbox formspec_version_element area_store_persistent_ids
	pathfinder_works object_step_has_moveresult direct_velocity_on_players use_texture_alpha_string_modes
	degrotate_240_steps abm_min_max_y dynamic_add_media_table particlespawner_tweenable get_sky_as_table
	get_light_data_buffer compress_zstd sound_params_start_time physics_overrides_v2 hud_def_type_field
	random_state_restore after_order_expiry_registration wallmounted_rotate item_specific_pointabilities
	blocking_pointability_type dynamic_add_media_startup dynamic_add_media_filepath lsystem_decoration_type
	item_meta_range node_interaction_actor moveresult_new_pos override_item_remove_fields hotbar_hud_element bulk_lbms
	abm_without_neighbors biome_weights remove_item_match_meta object_guids on_timer_four_args
	particlespawner_exclude_player generate_decorations_biomes
]]

core.features = {}
for name in string.gmatch(FEATURES, "%S+") do
	core.features[name] = true
end

function core.has_feature(wanted)
	local missing = {}
	for name in pairs(type(wanted) == "table" and wanted or {[wanted] = true}) do
		missing[name] = not core.features[name] or nil
	end
	return next(missing) == nil, missing
end

core.protocol_versions = {["5.9.1"] = 45}
for minor, protocol in ipairs({37, 38, 39, 39, 39, 40, 41, 42, 43, 44, 46, 47, 48, 49, 50, 51}) do
	core.protocol_versions["5." .. minor - 1 .. ".0"] = protocol
end

function core.get_version()
	return {project = "Loam", string = "5.15.0", proto_min = 37, proto_max = 51, is_dev = false}
end

core.MAP_BLOCKSIZE, core.LIGHT_MAX, core.MAX_MAP_GENERATION_LIMIT = 16, 14, 31007
core.PLAYER_MAX_HP_DEFAULT, core.PLAYER_MAX_BREATH_DEFAULT = 20, 10
