# Writes OUTPUT, a C file that holds the files in FILES: "url=path" pairs with | between them.
set(type_.html "text/html; charset=utf-8")
set(type_.css "text/css; charset=utf-8")
set(type_.js "text/javascript; charset=utf-8")
set(type_.svg "image/svg+xml")
set(type_.json "application/json")

set(arrays "")
set(rows "")
set(count 0)
string(REPLACE "|" ";" pairs "${FILES}")
foreach(pair IN LISTS pairs)
  string(REGEX MATCH "^([^=]+)=(.+)$" pair "${pair}")
  set(url "${CMAKE_MATCH_1}")
  file(READ "${CMAKE_MATCH_2}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  get_filename_component(extension "${url}" LAST_EXT)
  string(APPEND arrays "static const unsigned char file_${count}[] = {${bytes}0};\n")
  string(APPEND rows
         "    {\"${url}\", \"${type_${extension}}\", file_${count}, sizeof file_${count} - 1},\n")
  math(EXPR count "${count} + 1")
endforeach()

file(WRITE "${OUTPUT}" "#include \"http/http.h\"\n\n${arrays}\n"
     "const dt_asset dt_assets[] = {\n${rows}    {0},\n};\n")
