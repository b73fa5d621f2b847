-- A binary heap in an array, whose first element is the least by `is_before(a, b)`.

local floor = math.floor

local heap = {}

function heap.push(list, value, is_before)
	local index = #list + 1
	while index > 1 and is_before(value, list[floor(index / 2)]) do
		list[index], index = list[floor(index / 2)], floor(index / 2)
	end
	list[index] = value
end

-- Nil if it is empty.
function heap.pop(list, is_before)
	local first, last, index = list[1], table.remove(list), 1
	while list[1] do
		local child = 2 * index
		child = list[child + 1] and is_before(list[child + 1], list[child]) and child + 1 or child
		if not list[child] or not is_before(list[child], last) then
			list[index] = last
			break
		end
		list[index], index = list[child], child
	end
	return first
end

return heap
