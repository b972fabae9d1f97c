#pragma once

#include "handles.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"

namespace gp {
inline bool dom_is_reachable(Dominators T, Block B) { return T->isReachableFromEntry(B); }
inline bool dom_dominates(Dominators T, Block A, Block B) { return T->dominates(A, B); }
inline bool dom_is_available(Dominators T, Value V, Inst Place) { return T->dominates(V, Place); }
inline MaybeBlock dom_parent(Dominators T, Block B) {
  DomTreeNode *Node = T->getNode(B);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}
inline uint32_t dom_depth(Dominators T, Block B) { return T->getNode(B)->getLevel(); }
inline Block dom_common(Dominators T, Block A, Block B) {
  return T->findNearestCommonDominator(A, B);
}
inline void dom_preorder(Dominators T, Block Root, rust::Vec<Block> &Out) {
  SmallVector<Block, 32> Blocks;
  T->getDescendants(Root, Blocks);
  append(Out, Blocks);
}
inline void dom_recalculate(Dominators T, Function F) { T->recalculate(*F); }
inline void reverse_post_order(Function F, rust::Vec<Block> &Out) {
  append(Out, ReversePostOrderTraversal<Function>(F));
}
} // namespace gp
