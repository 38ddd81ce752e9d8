#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "host/formats/graphs/parsers.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

std::string_view attribute(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == attributes[0]) return trim(attributes[1]);
  }
  return {};
}

class GraphmlParser {
 public:
  explicit GraphmlParser(GraphBuilder& builder)
      : builder_(builder),
        keys_(builder.input()),
        expat_(XML_ParserCreate(builder.input().encoding.empty() ? nullptr : "UTF-8"),
               XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(),
                          handler<&GraphmlParser::begin, const XML_Char*, const XML_Char**>,
                          handler<&GraphmlParser::end, const XML_Char*>);
    XML_SetCharacterDataHandler(expat_.get(),
                                handler<&GraphmlParser::characters, const XML_Char*, int>);
    XML_SetXmlDeclHandler(expat_.get(),
                          handler<&GraphmlParser::declare, const XML_Char*, const XML_Char*, int>);
    XML_SetEntityDeclHandler(
        expat_.get(), [](void* self, auto...) { handler<&GraphmlParser::refuse_entity>(self); });
  }

  void parse() {
    constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
    ByteReader reader(builder_.path(), graph_file_limit(builder_.path()));
    std::optional<Decoder> decoder;
    if (!builder_.input().encoding.empty()) decoder.emplace(builder_.input().encoding);
    if (decoder && !decoder->reads_utf8()) builder_.note("read it as " + decoder->encoding());
    std::uint64_t fed = 0;
    for (bool last = false; !last;) {
      std::string chunk;
      last = reader.append_to(chunk, chunk_bytes) < chunk_bytes;
      if (decoder) decoder->append_to(chunk, std::exchange(chunk, {}), last);
      if (decoder && decoder->met_damage())
        throw bad_file(builder_.path(), "it has bytes that are not " + decoder->encoding());
      const XML_Status status =
          XML_Parse(expat_.get(), chunk.data(), static_cast<int>(chunk.size()), last);
      if (problem_) std::rethrow_exception(problem_);
      builder_.at_line(XML_GetCurrentLineNumber(expat_.get()));
      if (XML_GetErrorCode(expat_.get()) == XML_ERROR_UNKNOWN_ENCODING)
        throw builder_.error("for this encoding, give " +
                             builder_.input().flag("encoding", encoding_));
      if (status != XML_STATUS_OK) {
        throw builder_.error(fmt::format("the XML is cut off or broken: {}",
                                         XML_ErrorString(XML_GetErrorCode(expat_.get()))));
      }
      fed += chunk.size();
      if (fed - parsed_bytes_ > line_length_limit)
        throw builder_.error("a tag or comment is absurdly long");
    }
    if (!decoder && !encoding_.empty() && lower_case(encoding_) != "utf-8")
      builder_.note("read it as " + encoding_);
    if (!keys_.weight.empty() && weight_keys_.empty())
      throw bad_file(builder_.path(), "there is no key " + excerpt(keys_.weight));
    name_nodes();
  }

 private:
  enum class Element { root, weight_key, graph, node, edge, weight, default_weight, name };

  struct PendingEdge {
    std::uint32_t source = 0;
    std::uint32_t target = 0;
    Direction direction = Direction::unstated;
  };

  // Exceptions must not pass through expat.
  template <auto method, class... Arguments>
  static void handler(void* data, Arguments... arguments) {
    auto& self = *static_cast<GraphmlParser*>(data);
    if (self.problem_) return;
    try {
      self.parsed_bytes_ = static_cast<std::uint64_t>(XML_GetCurrentByteIndex(self.expat_.get()));
      (self.*method)(arguments...);
    } catch (...) {
      self.problem_ = std::current_exception();
      XML_StopParser(self.expat_.get(), XML_FALSE);
    }
  }

  void mark_line() { builder_.at_line(XML_GetCurrentLineNumber(expat_.get())); }

  void declare(const XML_Char* /*version*/, const XML_Char* encoding, int /*standalone*/) {
    if (encoding != nullptr) encoding_ = encoding;
  }

  // Ids such as n0, which igraph makes up, give way to names. Others mean something, and stay.
  void name_nodes() {
    if (name_key_.empty() && !keys_.name.empty() && keys_.name != "id")
      throw bad_file(builder_.path(), "the nodes have no key " + excerpt(keys_.name));
    if (names_.empty()) return;
    const bool shows_names = !keys_.name.empty() || ids_are_made_up_;
    if (keys_.name.empty()) builder_.offer_naming(shows_names ? "id" : name_key_name_);
    if (!shows_names) return;
    builder_.keep_order_of_ids();
    for (const auto& [node, name] : names_) builder_.label_node(node, trim(name));
  }

  void refuse_entity() {
    mark_line();
    throw builder_.error("XML entity declarations are not read");
  }

  void begin(const XML_Char* full_name, const XML_Char** attributes) {
    mark_line();
    if (open_.size() + skipped_depth_ >= deepest_nesting) {
      throw builder_.error(fmt::format("elements are nested more than {} deep", deepest_nesting));
    }
    std::string_view name = full_name;
    name.remove_prefix(name.find(':') + 1);
    const auto element = skipped_depth_ > 0 ? std::nullopt : enter(name, attributes);
    if (element) {
      open_.push_back(*element);
    } else {
      ++skipped_depth_;
    }
  }

  // None for an element that says nothing about the network, such as a node's colour.
  std::optional<Element> enter(std::string_view name, const XML_Char** attributes) {
    if (open_.empty()) {
      if (name == "graphml") return Element::root;
      throw builder_.error(fmt::format("this is XML, but {} and not GraphML", excerpt(name)));
    }
    const Element parent = open_.back();
    if (name == "key" && parent == Element::root) return enter_key(attributes);
    if (name == "default" && parent == Element::weight_key) {
      default_weight_.clear();
      return Element::default_weight;
    }
    if (name == "graph" && (parent == Element::root || parent == Element::node))
      return enter_graph(attributes);
    if (name == "data" && parent == Element::edge &&
        weight_keys_.contains(attribute(attributes, "key"))) {
      weight_.clear();
      return Element::weight;
    }
    if (name == "data" && parent == Element::node && !name_key_.empty() &&
        attribute(attributes, "key") == name_key_) {
      names_.emplace_back(open_nodes_.back(), "");
      return Element::name;
    }
    if (name == "hyperedge") throw builder_.error("hyperedges are not read");
    if (name != "node" && name != "edge") return std::nullopt;
    if (parent != Element::graph)
      throw builder_.error(fmt::format("this {} is not directly in a graph", name));
    if (name == "edge") return enter_edge(attributes);
    const std::string_view id = attribute(attributes, "id");
    open_nodes_.push_back(builder_.declare_node(id));
    ids_are_made_up_ = ids_are_made_up_ && id.starts_with('n') && parse_count(id.substr(1));
    return Element::node;
  }

  std::optional<Element> enter_key(const XML_Char** attributes) {
    const std::string_view owner = attribute(attributes, "for");
    const std::string_view id = attribute(attributes, "id");
    const std::string_view given_name = attribute(attributes, "attr.name");
    const std::string name = lower_case(given_name.empty() ? id : given_name);
    const bool is_for_all = owner.empty() || owner == "all";
    const bool names_nodes = keys_.name.empty()
                                 ? name == "name" || (name == "label" && name_key_.empty())
                                 : name == keys_.name && name != "id";
    if (names_nodes && (is_for_all || owner == "node")) {
      name_key_ = id;
      name_key_name_ = name;
    }
    if (name != (keys_.weight.empty() ? "weight" : keys_.weight)) return std::nullopt;
    // Cytoscape declares for nodes a key that its edges use. Its default is then not theirs.
    weight_keys_.emplace(id);
    return is_for_all || owner == "edge" ? std::optional(Element::weight_key) : std::nullopt;
  }

  std::optional<Element> enter_graph(const XML_Char** attributes) {
    if (open_.back() == Element::root && std::exchange(seen_graph_, true)) {
      builder_.note(fmt::format("skipped a further graph at line {}",
                                XML_GetCurrentLineNumber(expat_.get())));
      return std::nullopt;
    }
    const std::string_view kind = attribute(attributes, "edgedefault");
    directions_.push_back(kind == "directed"     ? Direction::one_way
                          : kind == "undirected" ? Direction::both_ways
                                                 : Direction::unstated);
    return Element::graph;
  }

  Element enter_edge(const XML_Char** attributes) {
    const std::string_view source = attribute(attributes, "source");
    const std::string_view target = attribute(attributes, "target");
    if (source.empty() || target.empty())
      throw builder_.error("this edge needs a source and a target");
    edge_ = {builder_.refer_to_node(source), builder_.refer_to_node(target), directions_.back()};
    if (const std::string_view directed = attribute(attributes, "directed"); !directed.empty()) {
      edge_.direction =
          directed == "true" || directed == "1" ? Direction::one_way : Direction::both_ways;
    }
    weight_ = default_weight_;
    return Element::edge;
  }

  void characters(const XML_Char* text, int length) {
    const Element open = skipped_depth_ > 0 ? Element::root : open_.back();
    std::string* const value = open == Element::weight           ? &weight_
                               : open == Element::default_weight ? &default_weight_
                               : open == Element::name           ? &names_.back().second
                                                                 : nullptr;
    if (value == nullptr) return;
    value->append(text, static_cast<std::size_t>(length));
    if (value->size() > longest_id) throw builder_.error("this weight or name is absurdly long");
  }

  void end(const XML_Char* /*name*/) {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return;
    }
    if (open_.back() == Element::edge)
      builder_.add_edge(edge_.source, edge_.target, edge_.direction, trim(weight_));
    if (open_.back() == Element::graph) directions_.pop_back();
    if (open_.back() == Element::node) open_nodes_.pop_back();
    open_.pop_back();
  }

  GraphBuilder& builder_;
  StatedKeys keys_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::exception_ptr problem_;
  std::uint64_t parsed_bytes_ = 0;
  std::vector<Element> open_;
  std::size_t skipped_depth_ = 0;
  std::vector<Direction> directions_;  ///< of each open graph
  bool seen_graph_ = false;
  std::set<std::string, std::less<>> weight_keys_;  ///< networkx makes one for each type of number
  std::string default_weight_;
  PendingEdge edge_;
  std::string weight_;
  std::string encoding_;  ///< as the file declares it
  std::string name_key_;
  std::string name_key_name_;
  std::vector<std::uint32_t> open_nodes_;
  std::vector<std::pair<std::uint32_t, std::string>> names_;
  bool ids_are_made_up_ = true;
};

}  // namespace

void parse_graphml(GraphBuilder& builder) { GraphmlParser(builder).parse(); }

}  // namespace tessera::host
