-- Schematics and L-system trees. A schematic is held as an MTS file has it: {size, slices, names, body}, where the
-- body has each node's index in `names`, then each one's chance, and then each one's `param2`.

local read, content, package = import("base/read"), import("map/content"), import("base/package")
local volumes, manips = import("map/volume"), import("map/voxel_manip")
local byte, char, floor = string.byte, string.char, math.floor

local ALWAYS, FORCED = 127, 128
local TURNS = {["0"] = 0, ["90"] = 1, ["180"] = 2, ["270"] = 3}

local schematics = {}
local registered, by_path = {}, {}

local function node_count(size)
	return size[1] * size[2] * size[3]
end

local function parse(text)
	local magic, version, width, height, depth, at = string.unpack(">c4HHHH", text)
	assert(magic == "MTSM" and version >= 1 and version <= 4, "it is no schematic of a known version")
	local slices, names, count = string.rep("\255", height), {}, width * height * depth
	if version >= 3 then
		slices, at = string.unpack("c" .. height, text, at)
	end
	local name_count
	name_count, at = string.unpack(">H", text, at)
	for index = 1, name_count do
		names[index], at = string.unpack(">s2", text, at)
	end
	local body = host.decompress(string.sub(text, at), false)
	assert(#body >= 4 * count, "it has fewer nodes than its size says")
	-- Older versions have chances up to 255, and in the first 0 means always.
	local function halved(chances)
		return (string.gsub(chances, ".", function(chance)
			return char(version == 1 and chance == "\0" and ALWAYS or floor(byte(chance) / 2))
		end))
	end
	if version < 4 then
		body = string.sub(body, 1, 2 * count) .. halved(string.sub(body, 2 * count + 1, 3 * count)) .. string.sub(body, 3 * count + 1)
	end
	return {size = {width, height, depth}, slices = version < 4 and halved(slices) or slices, names = names, body = body}
end

local function from_file(path)
	if package.loading and not string.find(path, "^[/\\]") and not string.find(path, "^%a:") then
		path = core.get_modpath(package.loading) .. "/" .. path
	end
	if not by_path[path] then
		local file, cause = io.open(host.check_path(path, false), "rb")
		local is_read, result = false, cause
		if file then
			is_read, result = pcall(parse, file:read("*a"))
			file:close()
		end
		if not is_read then
			return core.log("error", "the schematic " .. path .. " cannot be read: " .. result)
		end
		by_path[path] = result
	end
	return by_path[path]
end

-- `node_at(index)` gives a name, a chance and `param2`.
local function build(size, slices, node_at)
	local names, numbers, parts, count = {}, {}, {buffer.new(), buffer.new(), buffer.new()}, node_count(size)
	for index = 1, count do
		local name, chance, param2 = node_at(index)
		if not numbers[name] then
			numbers[name], names[#names + 1] = #names, name
		end
		parts[1]:put(char(floor(numbers[name] / 256), numbers[name] % 256))
		parts[2]:put(char(chance))
		parts[3]:put(char(param2))
	end
	local chances = {}
	for y = 1, size[2] do
		chances[y] = char(slices[y - 1] or ALWAYS)
	end
	return {size = size, slices = table.concat(chances), names = names, body = parts[1]:put(parts[2], parts[3]):get()}
end

local function from_table(def)
	local size, slices = {read.int(def.size.x, 0, 0, 32767), read.int(def.size.y, 0, 0, 32767), read.int(def.size.z, 0, 0, 32767)}, {}
	if type(def.data) ~= "table" or #def.data < node_count(size) then
		return core.log("error", "a schematic has fewer nodes than its size says")
	end
	for _, slice in pairs(def.yslice_prob or {}) do
		slices[slice.ypos] = floor(read.int(slice.prob, 255, 0, 255) / 2)
	end
	return build(size, slices, function(index)
		local node = def.data[index]
		local chance = floor(read.int(node.param1 or node.prob, 255, 0, 255) / 2) + (node.force_place and FORCED or 0)
		return read.string(node.name, "a node's name"), chance, read.int(node.param2, 0) % 256
	end)
end

-- Nil if it cannot be read. `replacements` maps names, or lists pairs of them.
function schematics.load(given, replacements)
	local found = registered[given] or type(given) == "string" and from_file(given) or type(given) == "table" and from_table(given)
	if not found or not replacements then
		return found or nil
	end
	local new_names, names = {}, {}
	for old, new in pairs(replacements) do
		new_names[type(new) == "table" and new[1] or old] = type(new) == "table" and new[2] or new
	end
	for index, name in ipairs(found.names) do
		names[index] = new_names[name] or name
	end
	return {size = found.size, slices = found.slices, body = found.body, names = names}
end

-- As the engine takes it. A node that does not exist becomes air.
function schematics.encode(schematic)
	local palette = {}
	for index, name in ipairs(schematic.names) do
		palette[index] = content.find(name)
			or import("base/log").warn_once("a schematic has the unknown node " .. name) or content.AIR
	end
	return {size = schematic.size, slices = schematic.slices, body = schematic.body, palette = palette}
end

function schematics.placing(rotation, flags, is_forced)
	return {
		turns = rotation ~= "random" and (TURNS[tostring(rotation)] or 0) or nil,
		centred = {flags.place_center_x == true, flags.place_center_y == true, flags.place_center_z == true},
		is_forced = is_forced,
	}
end

local function place_in(volume, pos, schematic, how)
	return host.place_schematic(volume, {read.node_pos(pos)}, schematics.encode(schematic), how)
end

function core.place_schematic_on_vmanip(manip, pos, given, rotation, replacements, is_forced, flags)
	local schematic = schematics.load(given, replacements)
	return schematic and place_in(manips.volume(manip), pos, schematic, schematics.placing(rotation, read.flags(flags), is_forced ~= false))
end

function core.place_schematic(pos, given, rotation, replacements, is_forced, flags)
	local schematic, how = schematics.load(given, replacements), schematics.placing(rotation, read.flags(flags), is_forced ~= false)
	if not schematic or node_count(schematic.size) == 0 then
		return schematic and true
	end
	how.turns = how.turns or math.random(0, 3)
	local corners, size = {read.node_pos(pos)}, schematic.size
	for axis, length in ipairs(how.turns % 2 == 1 and {size[3], size[2], size[1]} or size) do
		corners[axis] = corners[axis] - (how.centred[axis] and floor((length - 1) / 2) or 0)
		corners[axis + 3] = corners[axis] + length - 1
	end
	volumes.edit(read.corners(vec(unpack(corners, 1, 3)), vec(unpack(corners, 4, 6))), function(volume)
		place_in(volume, pos, schematic, how)
	end)
	return true
end

local registered_count = 0

function core.register_schematic(given, replacements)
	local schematic = schematics.load(given, replacements)
	registered_count = registered_count + 1
	registered[registered_count] = schematic
	if type(given) == "table" and given.name then
		registered[given.name] = schematic
	end
	return schematic and registered_count
end

function core.clear_registered_schematics()
	registered, by_path = {}, {}
end

function core.read_schematic(given, options)
	local schematic, wanted = schematics.load(given), options and options.write_yslice_prob
	if not schematic then
		return nil
	end
	local body, count = schematic.body, node_count(schematic.size)
	local def = {size = vec(unpack(schematic.size)), data = {}, yslice_prob = wanted ~= "none" and {} or nil}
	for y = 1, def.yslice_prob and #schematic.slices or 0 do
		local chance = byte(schematic.slices, y) % FORCED
		def.yslice_prob[#def.yslice_prob + 1] = (wanted ~= "low" or chance < ALWAYS) and {ypos = y - 1, prob = 2 * chance} or nil
	end
	for index = 1, count do
		local chance = byte(body, 2 * count + index)
		def.data[index] = {
			name = schematic.names[byte(body, 2 * index - 1) * 256 + byte(body, 2 * index) + 1],
			prob = chance % FORCED * 2, param2 = byte(body, 3 * count + index), force_place = chance >= FORCED or nil,
		}
	end
	return def
end

local function to_file_form(schematic)
	local size = schematic.size
	local parts = {string.pack(">c4HHHH", "MTSM", 4, size[1], size[2], size[3]), schematic.slices, string.pack(">H", #schematic.names)}
	for _, name in ipairs(schematic.names) do
		parts[#parts + 1] = string.pack(">s2", name)
	end
	return table.concat(parts) .. host.compress(schematic.body, false)
end

function core.serialize_schematic(given, format, options)
	if format ~= "lua" then
		local schematic = schematics.load(given)
		return schematic and to_file_form(schematic)
	end
	local def, spaces = core.read_schematic(given), options and options.lua_num_indent_spaces or 0
	return def and "schematic = " .. G.dump(def, spaces > 0 and string.rep(" ", spaces) or "\t") .. "\n"
end

function core.create_schematic(first, second, node_chances, path, slice_chances)
	local corners, chances, slices = read.corners(first, second), {}, {}
	local volume = volumes.read(corners)
	for _, it in pairs(node_chances or {}) do
		chances[volumes.index(volume, read.node_pos(it.pos)) or -1] = read.int(it.prob, ALWAYS, 0, 255)
	end
	for _, it in pairs(slice_chances or {}) do
		slices[it.ypos] = read.int(it.prob, ALWAYS, 0, 255)
	end
	local size = {corners[4] - corners[1] + 1, corners[5] - corners[2] + 1, corners[6] - corners[3] + 1}
	local schematic = build(size, slices, function(index)
		local node = volumes.node_at(volume, index - 1)
		return node.name, chances[index - 1] or ALWAYS, node.param2
	end)
	by_path[path] = nil
	return host.replace_file(path, to_file_form(schematic))
end

-- Trees

local GIRTHS = {double = {{0, 0}, {1, 0}, {0, 1}, {1, 1}}, crossed = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}}

-- As the engine takes it.
function schematics.tree(def)
	local function with_chance(name, chance)
		return name and content.find(name) and {content.find(name), read.int(chance, 0)} or nil
	end
	return {
		axiom = def.axiom or "", rules = {def.rules_a or "", def.rules_b or "", def.rules_c or "", def.rules_d or ""},
		trunk = content.find(def.trunk or "") or content.IGNORE, leaves = content.find(def.leaves or "") or content.IGNORE,
		other_leaves = with_chance(def.leaves2, def.leaves2_chance), fruit = with_chance(def.fruit, def.fruit_chance),
		degrees = read.int(def.angle, 0), iterations = read.int(def.iterations, 0, 0, 255),
		random_level = read.int(def.random_level, 0, 0, 255), girth = GIRTHS[def.trunk_type] or {{0, 0}},
		has_thin_branches = def.thin_branches == true, seed = read.int(def.seed),
	}
end

function core.spawn_tree_on_vmanip(manip, pos, def)
	host.draw_tree(manips.volume(manip), {read.node_pos(pos)}, (host.grow_tree(schematics.tree(def))))
	return true
end

function core.spawn_tree(pos, def)
	local tree, low, high = host.grow_tree(schematics.tree(def))
	volumes.edit(read.corners(vector.add(pos, vec(unpack(low))), vector.add(pos, vec(unpack(high)))), function(volume)
		host.draw_tree(volume, {read.node_pos(pos)}, tree)
	end)
	return true
end

return schematics
