-- A mod that builds a small farm under Minetest, and remembers what it is told afterwards under Loam.

local storage = core.get_mod_storage()
local is_built = storage:get("built") ~= nil
seen = {newcomers = 0, storage = storage}

local function at(x, y, z)
	return {x = x, y = y, z = z}
end

core.register_node("farm:post", {on_timer = function()
	seen.timer_ended = true
end})

core.register_entity("farm:goat", {
	initial_properties = {hp_max = 30},
	on_activate = function(self, data)
		self.data, seen.goat = data, self
	end,
	get_staticdata = function(self)
		return self.data
	end,
})

for _, name in ipairs({"farm:old", is_built and "farm:new" or nil}) do
	core.register_lbm({name = name, nodenames = {"farm:post"}, action = function()
		seen[name] = true
	end})
end

core.register_on_newplayer(function()
	seen.newcomers = seen.newcomers + 1
end)

local function build()
	for _, pos in ipairs(core.find_nodes_in_area(at(-4, 9, -4), at(4, 12, 4), "group:stone")) do
		core.remove_node(pos)
	end
	core.set_node(at(2, 9, 2), {name = "default:chest_locked", param2 = 3})
	local meta, book = core.get_meta(at(2, 9, 2)), ItemStack("default:book_written")
	book:get_meta():set_string("#title", "Café")
	meta:set_string("owner", "Ada")
	meta:set_string("\255key", "\0\200")
	meta:get_inventory():set_stack("main", 1, "default:pick_steel 1 777")
	meta:get_inventory():set_stack("main", 32, book)
	meta:get_inventory():set_width("main", 8)
	core.set_node(at(3, 9, 2), {name = "farm:post"})
	core.get_node_timer(at(3, 9, 2)):start(20)
	local goat = core.add_entity(at(1.5, 10, 3.25), "farm:goat", "Heidi\0\255")
	goat:set_hp(27)
	goat:set_rotation(at(0.25, 2, 0.5))
	core.add_item(at(3, 9, 0), "default:apple 5")
	storage:set_string("built", "sí")
	core.safe_file_write(core.get_worldpath() .. "/farm.txt", "kept")
	core.get_auth_handler().create_auth("Ada", "")
	core.set_player_privs("Ada", {interact = true, fly = true})
	core.set_timeofday(0.5)
	core.set_timeofday(0.25)
	core.request_shutdown()
end

-- An LBM that is added in a world's first second counts as one that it has always had.
local function build_when_active()
	if core.get_gametime() > 0 and core.compare_block_status(at(0, 9, 0), "active") then
		return build()
	end
	core.after(0.1, build_when_active)
end

if not is_built then
	core.after(0, function()
		core.forceload_block(at(0, 9, 0))
		core.forceload_block(at(-20, 20, 40))
		core.emerge_area(at(0, 9, 0), at(0, 9, 0), build_when_active)
	end)
end
