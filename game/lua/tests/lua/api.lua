-- Each case is given a place of its own on the ground. One that returns a function passes once that returns true.

local cases = {}
local function case(name, run)
	cases[#cases + 1] = {name = name, run = run}
end

local function same(got, wanted)
	assert(dump(got, "") == dump(wanted, ""), dump(got, "") .. ", not " .. dump(wanted, ""))
end

local function name_at(pos)
	return core.get_node(pos).name
end

case("item strings", function()
	local stack = ItemStack("default:pick_steel 3 100")
	stack:get_meta():set_string("note", 'a "b"\n\200')
	same({stack:get_count(), ItemStack(stack:to_string()) == stack, type(stack)}, {1, true, "userdata"})
	same(ItemStack("mapgen_stone 98"):add_item("default:stone 5"):to_string(), "default:stone 4")
end)

case("recipes", function()
	local function made(width, ...)
		return core.get_craft_result({method = "normal", width = width, items = {...}}).item:to_string()
	end
	same(made(2, "", "default:coal_lump", "", "default:stick"), "default:torch 4")
	same(made(2, "default:coal_lump", "default:stick"), "")
	same(made(3, "wool:white", "", "dye:blue"), "wool:blue")
	same(made(2, "default:axe_wood 1 60000", "default:axe_wood 1 60000"), "default:axe_wood 1 53153")
end)

core.register_craftitem("test:old_gem", {})
core.register_craft({output = "test:old_gem 4", recipe = {{"default:sand", "default:coral_brown"}}})
core.register_alias_force("test:old_gem", "default:diamond")

case("a recipe whose output has become an alias", function()
	same(core.get_all_craft_recipes("test:old_gem")[1].output, "test:old_gem 4")
end)

case("serializing", function()
	local looped = {1, "a\0", [1.5] = -1 / 0, ["end"] = {}}
	looped.self = looped
	local copy = core.deserialize(core.serialize(looped))
	same({copy.self == copy, copy[2], copy[1.5]}, {true, "a\0", -math.huge})
	same({string.unpack(">i2s1z", string.pack(">i2s1z", -2, "ab", "c"))}, {-2, "ab", "c", 8})
end)

case("numbers from seeds", function()
	local noise = ValueNoise({offset = 0, scale = 1, spread = V(9, 9, 9), seed = 3, octaves = 2, persistence = 0.5})
	same({PseudoRandom(-7):next(), PcgRandom(9):next(1, 1000), ("%.4f"):format(noise:get_3d(V(4, -5, 6)))}, {13204, 29, "0.2112"})
end)

local calls = {}
local function noting(name)
	return function(pos) calls[#calls + 1] = name .. " " .. name_at(pos) end
end
core.register_node("test:spy", {on_construct = noting("made"), on_destruct = noting("going"), after_destruct = noting("gone")})

case("node callbacks", function(pos)
	core.set_node(pos, {name = "test:spy"})
	core.swap_node(pos, {name = "test:spy", param2 = 1})
	core.set_node(pos, {name = "default:wood"})
	same(calls, {"made test:spy", "going test:spy", "gone default:wood"})
end)

case("light", function(pos)
	core.set_node(pos, {name = "default:meselamp"})
	same(core.get_node_light(pos:offset(1, 1, 0), 0), 12)
	core.remove_node(pos)
end)

case("searches and rays", function(pos)
	core.set_node(pos:offset(1, 0, 0), {name = "stairs:slab_wood"})
	same(core.find_node_near(pos, 1, "group:slab"), pos:offset(1, 0, 0))
	same(core.find_nodes_in_area(pos, pos:add(1), "group:slab"), {pos:offset(1, 0, 0)})
	same(core.raycast(pos:offset(1, 2, 0), pos:offset(1, -2, 0), false)().intersection_point, pos:offset(1, 0, 0))
	same(#core.find_path(pos, pos:offset(2, 0, 0), 3, 1, 1), 3)
end)

case("VoxelManip and schematics", function(pos)
	local manip = VoxelManip(pos, pos)
	local data = manip:get_data()
	data[VoxelArea(manip:get_emerged_area()):indexp(pos)] = core.get_content_id("default:brick")
	manip:set_data(data)
	manip:write_to_map()
	local path = core.get_worldpath() .. "/brick.mts"
	core.create_schematic(pos, pos:offset(1, 0, 0), nil, path)
	core.place_schematic(pos:offset(0, 1, 0), path, "90", {["default:brick"] = "default:glass"})
	same({name_at(pos), name_at(pos:offset(0, 1, 1))}, {"default:brick", "default:glass"})
end)

case("a falling column", function(pos)
	core.set_node(pos:offset(0, 3, 0), {name = "default:sand"})
	core.set_node(pos:offset(0, 4, 0), {name = "default:gravel"})
	core.check_for_falling(pos:offset(0, 3, 0))
	return function() return name_at(pos) == "default:sand" and name_at(pos:offset(0, 1, 0)) == "default:gravel" end
end)

case("lava that water reaches", function(pos)
	for _, side in ipairs({V(1, 0, 0), V(-1, 0, 0), V(0, 0, 1), V(0, 0, -1)}) do
		core.set_node(pos + side + V(0, 1, 0), {name = "default:glass"})
		core.set_node(pos + side, {name = "default:glass"})
	end
	core.set_node(pos, {name = "default:lava_source"})
	core.set_node(pos:offset(0, 1, 0), {name = "default:water_source"})
	return function() return name_at(pos) == "default:obsidian" end
end)

case("an async job", function()
	local result
	local function add(stack, v) return stack:get_count() + v:length() end
	core.handle_async(add, function(sum) result = sum end, ItemStack("default:dirt 3"), V(3, 4, 0))
	return function() return result == 8 end
end)

local script = core.get_worldpath() .. "/mapgen.lua"
core.safe_file_write(script, [[core.register_on_generated(function(_, low)
	core.set_node(low, {name = "default:mese"})
	core.save_gen_notify("test", low.x)
end)]])
core.register_mapgen_script(script)
core.set_gen_notify({custom = true}, nil, {"test"})
local generated = {}
core.register_on_generated(function(low)
	generated[core.get_mapgen_object("gennotify").custom.test] = name_at(low)
end)

case("the mapgen environment", function()
	core.emerge_area(V(400, 0, 0), V(400, 0, 0))
	return function() return generated[368] == "default:mese" end
end)

case("writing ahead of the generator", function()
	local pos = V(7000, 100, 0)
	core.load_area(pos)
	core.set_node(pos, {name = "default:chest"})
	core.get_meta(pos):get_inventory():add_item("main", "default:mese 5")
	core.get_meta(pos):set_string("\255", "kept")
	core.emerge_area(pos, pos)
	return function()
		local meta = core.compare_block_status(pos, "loaded") and core.get_meta(pos)
		return meta and meta:get("\255") and meta:get_inventory():contains_item("main", "default:mese 5")
	end
end)

case("lenient JSON", function()
	same(core.parse_json('/* a */ {"b": ["//\\"", 1,], } // c'), {b = {'//"', 1}})
end)

failures, unfinished = {}, #cases

local function finish(name, is_done, result)
	if is_done and result then
		return core.after(0.1, function()
			finish(name, true, not result() and result)
		end)
	end
	failures[#failures + 1], unfinished = not is_done and name .. ": " .. result or nil, unfinished - 1
end

function start()
	for index, it in ipairs(cases) do
		finish(it.name, pcall(it.run, V(index % 5 * 6 - 13, 9, math.floor(index / 5) * 6 - 13)))
	end
end
