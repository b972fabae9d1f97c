//! The loops and expressions that isl generates, as plain Rust.

use super::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// `for (counter = first; condition; counter += step) body`
    For {
        counter: String,
        first: Expr,
        condition: Expr,
        step: i64,
        body: Box<Node>,
    },
    If {
        condition: Expr,
        then: Box<Node>,
        otherwise: Option<Box<Node>>,
    },
    Block(Vec<Node>),
    Mark(String, Box<Node>),
    /// One instance of a statement.
    Call(String, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Int(i128),
    /// A parameter or a counter.
    Name(String),
    Op(Operator, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    And,
    Or,
    Max,
    Min,
    Negate,
    Add,
    Sub,
    Mul,
    /// Exact, or of a dividend that is not negative. Every divisor is a positive constant.
    Div,
    FloorDiv,
    /// Of a dividend that is not negative, or only compared with zero.
    Rem,
    Select,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
}

bind! { AstBuild, ast_build:
    new from_context(set: &Set) -> AstBuild;
    lend node_from_schedule(schedule: &Schedule) -> AstNode;
    lend expr_from_set(set: &Set) -> AstExpr;
    lend expr_from_pw_aff(value: &PwAff) -> AstExpr;
}

bind! { AstNode, ast_node:
    keep for_get_iterator() -> AstExpr;
    keep for_get_init() -> AstExpr;
    keep for_get_cond() -> AstExpr;
    keep for_get_inc() -> AstExpr;
    keep for_get_body() -> AstNode;
    keep if_get_cond() -> AstExpr;
    keep if_get_then_node() -> AstNode;
    keep if_has_else_node() -> Result<bool>;
    keep if_get_else_node() -> AstNode;
    keep block_get_children() -> Result<Vec<AstNode>>;
    keep mark_get_id() -> Id;
    keep mark_get_node() -> AstNode;
    keep user_get_expr() -> AstExpr;
}

bind! { AstExpr, ast_expr:
    keep get_id() -> Id;
    keep get_val() -> Val;
    keep op_get_n_arg() -> Result<usize>;
    keep op_get_arg(pos: usize) -> AstExpr;
}

impl AstNode {
    pub fn to_tree(&self) -> Result<Node> {
        let boxed = |node: AstNode| node.to_tree().map(Box::new);
        if !self.is_valid() {
            return Err(self.ctx.error());
        }
        Ok(match unsafe { sys::isl_ast_node_get_type(self.raw) } {
            sys::isl_ast_node_for => Node::For {
                counter: self.for_get_iterator().get_id().get_name()?,
                first: self.for_get_init().to_tree()?,
                condition: self.for_get_cond().to_tree()?,
                step: self.for_get_inc().get_val().to_i64()?,
                body: boxed(self.for_get_body())?,
            },
            sys::isl_ast_node_if => Node::If {
                condition: self.if_get_cond().to_tree()?,
                then: boxed(self.if_get_then_node())?,
                otherwise: self
                    .if_has_else_node()?
                    .then(|| boxed(self.if_get_else_node()))
                    .transpose()?,
            },
            sys::isl_ast_node_block => Node::Block(
                self.block_get_children()?.iter().map(AstNode::to_tree).collect::<Result<_>>()?,
            ),
            sys::isl_ast_node_mark => {
                Node::Mark(self.mark_get_id().get_name()?, boxed(self.mark_get_node())?)
            }
            sys::isl_ast_node_user => {
                let call = self.user_get_expr();
                Node::Call(call.op_get_arg(0).get_id().get_name()?, call.operands(1)?)
            }
            _ => return Err(Error::Failed),
        })
    }
}

impl AstExpr {
    pub fn to_tree(&self) -> Result<Expr> {
        Ok(match unsafe { sys::isl_ast_expr_get_type(self.raw) } {
            sys::isl_ast_expr_int => Expr::Int(self.get_val().to_i128()?),
            sys::isl_ast_expr_id => Expr::Name(self.get_id().get_name()?),
            sys::isl_ast_expr_op => Expr::Op(self.operator()?, self.operands(0)?),
            _ => return Err(self.ctx.error()),
        })
    }

    fn operands(&self, first: usize) -> Result<Vec<Expr>> {
        (first..self.op_get_n_arg()?).map(|at| self.op_get_arg(at).to_tree()).collect()
    }

    fn operator(&self) -> Result<Operator> {
        Ok(match unsafe { sys::isl_ast_expr_op_get_type(self.raw) } {
            sys::isl_ast_expr_op_and | sys::isl_ast_expr_op_and_then => Operator::And,
            sys::isl_ast_expr_op_or | sys::isl_ast_expr_op_or_else => Operator::Or,
            sys::isl_ast_expr_op_max => Operator::Max,
            sys::isl_ast_expr_op_min => Operator::Min,
            sys::isl_ast_expr_op_minus => Operator::Negate,
            sys::isl_ast_expr_op_add => Operator::Add,
            sys::isl_ast_expr_op_sub => Operator::Sub,
            sys::isl_ast_expr_op_mul => Operator::Mul,
            sys::isl_ast_expr_op_div | sys::isl_ast_expr_op_pdiv_q => Operator::Div,
            sys::isl_ast_expr_op_fdiv_q => Operator::FloorDiv,
            sys::isl_ast_expr_op_pdiv_r | sys::isl_ast_expr_op_zdiv_r => Operator::Rem,
            sys::isl_ast_expr_op_cond | sys::isl_ast_expr_op_select => Operator::Select,
            sys::isl_ast_expr_op_eq => Operator::Eq,
            sys::isl_ast_expr_op_le => Operator::Le,
            sys::isl_ast_expr_op_lt => Operator::Lt,
            sys::isl_ast_expr_op_ge => Operator::Ge,
            sys::isl_ast_expr_op_gt => Operator::Gt,
            _ => return Err(Error::Failed),
        })
    }
}
