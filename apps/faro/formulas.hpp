#pragma once

#include <faro/faro.hpp>
#include <string>
#include <vector>

// The command line's lists of columns, as expressions.

bool hasColumn(const faro::DataFrame& frame, const std::string& name);
bool usesColumns(const faro::Expr& formula);

/// Names or SQL, each perhaps with :asc or :desc.
std::vector<faro::Expr> columnsIn(const faro::DataFrame& frame, const std::string& list);
/// `count`, FUNCTION:COLUMN or SQL.
std::vector<faro::Expr> aggregatesIn(const faro::DataFrame& frame, const std::string& list);
/// NAME or LEFT=RIGHT.
faro::JoinOn joinKeysIn(const faro::DataFrame& left, const faro::DataFrame& right, const std::string& list);
