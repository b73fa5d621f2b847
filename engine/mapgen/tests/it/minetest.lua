-- A whole game for Minetest: generates the columns in the world's `asked.txt`, writes them to `columns.tsv`, and stops.
-- A line of the result is x, z and the runs of nodes from the bottom up, as `name:first y`.

local BOTTOM, TOP = -32, 207
local world = minetest.get_worldpath()

minetest.register_node("columns:stone", {})
minetest.register_node("columns:water", {})
minetest.register_alias("mapgen_stone", "columns:stone")
minetest.register_alias("mapgen_water_source", "columns:water")
minetest.register_alias("mapgen_river_water_source", "columns:water")

local function describe(x, z)
	local runs, last = {}, nil
	for y = BOTTOM, TOP do
		local name = minetest.get_node(vector.new(x, y, z)).name:gsub("^columns:", "")
		if name ~= last then
			runs[#runs + 1], last = name .. ":" .. y, name
		end
	end
	return ("%d\t%d\t%s\n"):format(x, z, table.concat(runs, " "))
end

minetest.after(0, function()
	local lines, pending = {}, 0
	for line in io.lines(world .. "/asked.txt") do
		local x, z = line:match("(%S+) (%S+)")
		x, z, pending = tonumber(x), tonumber(z), pending + 1
		minetest.emerge_area(vector.new(x, BOTTOM, z), vector.new(x, TOP, z), function(_, _, blocks_left)
			if blocks_left > 0 then
				return
			end
			lines[#lines + 1] = describe(x, z)
			if #lines == pending then
				minetest.safe_file_write(world .. "/columns.tsv", table.concat(lines))
				minetest.request_shutdown()
			end
		end)
	end
end)

minetest.after(300, error, "the columns were not generated in five minutes")
